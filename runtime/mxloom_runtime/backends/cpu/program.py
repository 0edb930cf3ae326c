"""Programs for the C kernels."""

from __future__ import annotations

import importlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from mxloom_runtime.abi import log, services
from mxloom_runtime.backends.arguments import Formula, Work
from mxloom_runtime.backends.numpy.summation import matmul
from mxloom_runtime.backends.program import FusedProgram, Program
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape

FLOAT32 = np.dtype(np.float32)
INSTRUCTION_SETS = ("avx512", "avx2", "baseline")
_ALIGNMENT = 64
_MOST_TEMPORARIES = 256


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


class CpuProgram(Program):
    def __init__(self, scratch: dict[str, Array] | None = None) -> None:
        self._native, self._scratch = native.Program(), {} if scratch is None else scratch
        self.run = self._native.run

    def allocate(self, size: int) -> Array:
        return np.empty(size, np.uint8)

    def append(
        self,
        name: str,
        integers: tuple[int, ...],
        floats: tuple[float, ...],
        arrays: tuple[Array | None, ...],
        work: Work | None,
    ) -> None:
        self._native.add(NUMBERS[name], integers, floats, arrays)

    def formula(
        self, formula: Formula, gradient_of: int | None, settings: Array, arrays: Sequence[Array]
    ) -> None:
        name = formula.cpu_name if gradient_of is None else f"{formula.cpu_name}_{gradient_of}"
        self.append(name, (arrays[0].size,), (), (settings, *arrays), None)

    def add_parallel(self, programs: Iterable[CpuProgram]) -> None:
        """Programs that the thread pool may run at the same time."""
        self._native.add_parallel(tuple(program._native for program in programs))

    @contextmanager
    def fused(self, count: int) -> Iterator[_FusedCalls]:
        yield (calls := _FusedCalls())
        self._native.add_fused(
            calls._native, count, bytes(calls.layouts), calls.markers, calls.used
        )


class _FusedCalls(CpuProgram, FusedProgram):
    def __init__(self) -> None:
        super().__init__()
        self.markers, self.used = np.empty(_MOST_TEMPORARIES, FLOAT32), 0
        """The address of each element stands for one temporary."""
        self.layouts: list[int] = []
        """For each call, the first word that points to a piece, and whether it takes a start."""

    def append(
        self,
        name: str,
        integers: tuple[int, ...],
        floats: tuple[float, ...],
        arrays: tuple[Array | None, ...],
        work: Work | None,
    ) -> None:
        self._native.add(NUMBERS[name], integers, floats, arrays)
        # A formula's settings and a view's data come first, and are not cut into pieces.
        gathers = name == "gather_view"
        self.layouts += [len(integers) + len(floats) + (gathers or ":" in name), gathers]

    def temporary(self, shape: Shape) -> Array:
        self.used += 1
        return np.broadcast_to(self.markers[self.used - 1, ...], shape)

    @contextmanager
    def fused(self, count: int) -> Iterator[_FusedCalls]:
        yield self


def is_plain(array: Array) -> bool:
    """Whether the kernels can use the array's memory without a copy."""
    return (
        type(array) is np.ndarray
        and array.dtype == FLOAT32
        and array.flags.c_contiguous
        and array.size > 0
    )


def aligned(shape: Shape, dtype: DType = FLOAT32) -> Array:
    """An uninitialized array that starts on a cache line, so that no vector spans two."""
    size = math.prod(shape) * dtype.itemsize
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return memory[start : start + size].view(dtype).reshape(shape)


def copy(source: Array, target: Array) -> None:
    """Between plain arrays of one size that do not overlap, on the kernels' thread pool."""
    native.run_elementwise(NUMBERS["copy_to_all"], target.size, source, target)


def multiply(left: Array, right: Array) -> Array:
    """`left @ right`, on the kernels' thread pool where that is possible."""
    usable = all(each.ndim == 2 and (is_plain(each) or is_plain(each.T)) for each in (left, right))
    if not usable or left.shape[1] != len(right):
        return matmul(left, right)
    program, product = CpuProgram(), np.empty((len(left), right.shape[1]), FLOAT32)
    program.add_product(product, left, right)
    program.run()
    return product
