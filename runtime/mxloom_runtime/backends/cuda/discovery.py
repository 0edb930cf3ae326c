"""Finds CuPy, the driver and the GPUs, or says which of them is missing."""

from __future__ import annotations

import ctypes
import importlib
import importlib.util
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mxloom_runtime.abi import log

EMULATION = "MXLOOM_EMULATED_GPUS"
_MOST_EMULATED = 16
_OLDEST_CUPY = 14
ADVICE = "install mxloom[cuda12] or mxloom[cuda13], whichever suits the driver"


@dataclass(frozen=True)
class Survey:
    count: int = 0
    obstacle: str = ""
    """Why no more GPUs are available."""
    cupy: Any = None
    emulated: bool = False


@cache
def survey() -> Survey:
    wanted = os.environ.get(EMULATION, "").strip() or "0"
    if not wanted.isdecimal() or int(wanted) > _MOST_EMULATED:
        return Survey(obstacle=f"{EMULATION} is '{wanted}', not a count up to {_MOST_EMULATED}")
    # Checked before importing CuPy, which takes a second.
    missing = [] if int(wanted) or _has_driver() else ["NVIDIA's driver is not installed"]
    if not importlib.util.find_spec("cupy"):
        missing.append(f"CuPy is not installed ({ADVICE})")
    if missing:
        return Survey(obstacle=", and ".join(missing))
    if folder := os.environ.get("MXLOOM_CACHE"):
        os.environ.setdefault("CUPY_CACHE_DIR", str(Path(folder, "cupy").absolute()))
    try:
        cupy = importlib.import_module("cupy")
    except (ImportError, OSError, RuntimeError) as error:
        if getattr(error, "filename", None):
            return Survey(obstacle=f"CuPy cannot make its cache (MXLOOM_CACHE moves it): {error}")
        return Survey(obstacle=f"CuPy cannot be loaded ({ADVICE}): {' '.join(str(error).split())}")
    if int(cupy.__version__.partition(".")[0]) < _OLDEST_CUPY:
        return Survey(obstacle=f"CuPy {cupy.__version__} is older than {_OLDEST_CUPY} ({ADVICE})")
    return _emulated(cupy, int(wanted)) if int(wanted) else _real(cupy)


def _has_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def _real(cupy: Any) -> Survey:
    try:
        count = cupy.cuda.runtime.getDeviceCount()
    except RuntimeError as error:
        if "cudaErrorInsufficientDriver" in str(error):
            return Survey(obstacle=f"NVIDIA's driver is too old for this CuPy ({ADVICE})")
        return Survey(obstacle=f"the driver finds no GPU ({error})")
    # CUPY_TF32=1 would round the operands of float32 matrix multiplications to 10 bits.
    cupy._core.set_compute_type("float32", cupy._core._routines_linalg.COMPUTE_TYPE_DEFAULT)
    return Survey(count, f"the driver finds {_counted(count)}", cupy)


def _emulated(cupy: Any, count: int) -> Survey:
    from mxloom_runtime.backends.cuda.emulation.library import Library

    log.warn(f"{EMULATION} is set, so the GPUs are emulated on the host, which is slow")
    return Survey(count, f"{EMULATION} gives {_counted(count)}", Library(cupy, count), True)


def _counted(count: int) -> str:
    return {0: "no GPU", 1: "only gpu(0)"}.get(count, f"only gpu(0) to gpu({count - 1})")


def num_gpus() -> int:
    return survey().count
