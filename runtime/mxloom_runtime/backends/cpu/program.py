"""Lists of commands for the compiled kernels. The C sources say what each command takes."""

from __future__ import annotations

import importlib
import math
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import log, services
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape

FLOAT32 = np.dtype(np.float32)
INSTRUCTION_SETS = ("avx512", "avx2", "baseline")
MOST_ARRAYS = 12
_ALIGNMENT = 64


def _thread_count() -> int:
    text = services.getenv("MXLOOM_NUM_THREADS").strip()
    if text.isdecimal() and 0 < int(text) < 2**31:
        return int(text)
    cores = len(os.sched_getaffinity(0))
    if text:
        log.warn(f"MXLOOM_NUM_THREADS is '{text}', which is no count of threads; using {cores}")
    return cores


native: Any = importlib.import_module("mxloom_native.kernels")
THREADS = _thread_count()
native.use_threads(THREADS)
INSTRUCTIONS = next(filter(native.use_instructions, INSTRUCTION_SETS))
NUMBERS: dict[str, int] = {name: number for number, name in enumerate(native.names())}


class Commands:
    """What a lowering writes to, on any device."""

    run: Callable[[], None]

    def add(
        self,
        kernel: str,
        arrays: Iterable[Array | None],
        sizes: Iterable[int],
        reals: Iterable[float] = (),
    ) -> None:
        raise NotImplementedError

    def add_sum(self, total: Array, terms: Sequence[Array]) -> None:
        self.add("sum_arrays", (total, *terms[: MOST_ARRAYS - 1]), (total.size,))
        for start in range(MOST_ARRAYS - 1, len(terms), MOST_ARRAYS - 2):
            some = terms[start : start + MOST_ARRAYS - 2]
            self.add("sum_arrays", (total, total, *some), (total.size,))

    def add_copies(self, source: Array, targets: Sequence[Array]) -> None:
        for start in range(0, len(targets), MOST_ARRAYS - 1):
            some = targets[start : start + MOST_ARRAYS - 1]
            self.add("copy_to_all", (source, *some), (source.size,))


class Program(Commands):
    """The kernels trust their commands: every array must be float32, and as large as it is said."""

    def __init__(self) -> None:
        self._native = native.Program()
        self.run = self._native.run

    def add(
        self,
        kernel: str,
        arrays: Iterable[Array | None],
        sizes: Iterable[int],
        reals: Iterable[float] = (),
    ) -> None:
        self._native.add(NUMBERS[kernel], tuple(arrays), tuple(sizes), tuple(reals))

    def add_side_by_side(self, programs: Iterable[Program]) -> None:
        self._native.add_side_by_side(tuple(program._native for program in programs))


def is_plain(array: Array) -> bool:
    """Whether the kernels can use it as it is."""
    return (
        type(array) is np.ndarray
        and array.dtype == FLOAT32
        and array.flags.c_contiguous
        and array.size > 0
    )


def aligned(shape: Shape, dtype: DType = FLOAT32) -> Array:
    """An array without values that begins a cache line, so that no vector spans two."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)
