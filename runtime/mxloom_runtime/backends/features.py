"""MXNet's build options, each on if mxloom has what a program would test it for."""

from __future__ import annotations

import platform
from pathlib import Path

from mxloom_runtime.backends.cuda.discovery import num_gpus

_OFF = (
    *("TENSORRT", "OPENMP", "SSE", "JEMALLOC", "BLAS_ATLAS", "BLAS_MKL"),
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


def _is_installed(library: str) -> bool:
    from mxloom_runtime.backends.cuda.libraries.interface import optional

    return bool(optional(library, bool))


def features() -> dict[str, bool]:
    is_x86 = platform.machine() == "x86_64"
    flags = set(Path("/proc/cpuinfo").read_text().split()) if is_x86 else set()
    states = dict.fromkeys(("CUDA", "CUDA_RTC"), num_gpus() > 0)
    states |= {name: states["CUDA"] and _is_installed(name.lower()) for name in ("CUDNN", "NCCL")}
    states |= {name: flag in flags for name, flag in _PROCESSOR_FLAGS.items()}
    states |= dict.fromkeys(_ON, True) | dict.fromkeys(_OFF, False)
    return states
