"""MXNet's build options, each on if mxloom has what a program would test it for."""

from __future__ import annotations

import platform
from pathlib import Path
from typing import ClassVar, NamedTuple

from mxloom import num_gpus

__all__ = ["Feature", "Features", "feature_list"]

_OFF = (
    *("CUDNN", "NCCL", "TENSORRT", "OPENMP", "SSE", "JEMALLOC", "BLAS_ATLAS", "BLAS_MKL"),
    *("BLAS_APPLE", "MKLDNN", "CAFFE", "CXX14", "SIGNAL_HANDLER", "DEBUG", "TVM_OP"),
)
_ON = ("BLAS_OPEN", "LAPACK", "OPENCV", "PROFILER", "DIST_KVSTORE", "INT64_TENSOR_SIZE")
_PROCESSOR_FLAGS = {
    "CPU_SSE": "sse",
    "CPU_SSE2": "sse2",
    "CPU_SSE3": "pni",
    "CPU_SSE4_1": "sse4_1",
    "CPU_SSE4_2": "sse4_2",
    "CPU_SSE4A": "sse4a",
    "CPU_AVX": "avx",
    "CPU_AVX2": "avx2",
    "F16C": "f16c",
}


class Feature(NamedTuple):
    name: str
    enabled: bool

    def __repr__(self) -> str:
        return f"{'✔' if self.enabled else '✖'} {self.name}"


def feature_list() -> list[Feature]:
    is_x86 = platform.machine() == "x86_64"
    flags = set(Path("/proc/cpuinfo").read_text().split()) if is_x86 else set()
    states = dict.fromkeys(("CUDA", "CUDA_RTC"), num_gpus() > 0)
    states |= {name: flag in flags for name, flag in _PROCESSOR_FLAGS.items()}
    states |= dict.fromkeys(_ON, True) | dict.fromkeys(_OFF, False)
    return [Feature(*item) for item in states.items()]


class Features(dict[str, Feature]):
    """The features by name. There is only one instance."""

    instance: ClassVar[Features | None] = None

    def __new__(cls) -> Features:
        if Features.instance is None:
            features = super().__new__(cls)
            features.update((feature.name, feature) for feature in feature_list())
            Features.instance = features
        return Features.instance

    def __repr__(self) -> str:
        return repr(list(self.values()))

    def is_enabled(self, feature_name: str) -> bool:
        if (feature := self.get(feature_name.upper())) is None:
            raise RuntimeError(f"there is no feature '{feature_name}', only {', '.join(self)}")
        return feature.enabled
