"""Templates: kernel calls that are prepared once, and then run on any arrays of the same sizes."""

from __future__ import annotations

import math
from array import array as packed
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Work
from mxloom_runtime.backends.cpu.program import FLOAT32, CpuProgram
from mxloom_runtime.backends.program import FusedProgram, Program
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape

Template = tuple[Any, bytes]
"""A native program, and where its calls point into the arrays. `eager/templates.h` runs it."""

_MOST_OPERANDS = 32
_MOST_ELEMENTS = 1 << 22
"""Beside the work on more, preparing the calls anew costs nothing."""
_MOST_UNFUSED = 1 << 15
"""A template fuses nothing, so its temporaries must fit in the cache."""
_MOST_QUICK_ELEMENTS = 1 << 13
"""Up to this many, releasing the GIL costs more than the kernels."""


class _UnsuitableError(Exception):
    pass


class _Recording(CpuProgram, FusedProgram):
    """Notes where each call points into the stand-ins for its operands and its scratch memory."""

    def __init__(self, operands: Sequence[Array]) -> None:
        super().__init__()
        self._places = {id(each): (number, 0) for number, each in enumerate(operands)}
        self._operands, self._temporaries = operands, list[Array]()
        self._patches, self._calls, self._scratch_bytes = list[int](), 0, 0

    def append(
        self,
        name: str,
        integers: tuple[int, ...],
        floats: tuple[float, ...],
        arrays: tuple[Array | None, ...],
        work: Work | None,
    ) -> None:
        constants = list(arrays)
        for at, each in enumerate(arrays):
            if each is None:
                continue
            owner: Any = each if each.base is None else each.base
            if place := self._places.get(id(owner)):
                offset = place[1] + (0 if each is owner else each.ctypes.data - owner.ctypes.data)
                self._patches += (self._calls, len(integers) + len(floats) + at, place[0], offset)
                constants[at] = None
            elif each.flags.writeable:  # Every run would share it.
                raise _UnsuitableError
        super().append(name, integers, floats, tuple(constants), work)
        self._calls += 1

    def scratch(self, purpose: str, shape: Shape, dtype: DType) -> Array:
        self._temporaries.append(room := np.empty(shape, dtype))
        self._places[id(room)] = (len(self._operands), self._scratch_bytes)
        self._scratch_bytes += room.nbytes
        return room

    def temporary(self, shape: Shape) -> Array:
        return self.scratch("temporary", shape, FLOAT32)

    @contextmanager
    def fused(self, count: int) -> Iterator[Any]:
        if count > _MOST_UNFUSED:
            raise _UnsuitableError
        yield self

    def template(self) -> Template:
        is_quick = sum(each.size for each in self._operands) <= _MOST_QUICK_ELEMENTS
        header = (len(self._operands), len(self._patches) // 4, self._scratch_bytes, is_quick)
        words = packed("q", [*header, *(each.nbytes for each in self._operands), *self._patches])
        return self._native, words.tobytes()


def record(
    emit: Callable[[Program, list[Array]], None], shapes: Sequence[Shape]
) -> Template | None:
    """The calls that `emit` makes for arrays of these shapes, unless they use others too."""
    if len(shapes) > _MOST_OPERANDS or sum(map(math.prod, shapes)) > _MOST_ELEMENTS:
        return None
    operands = [np.empty(shape, FLOAT32) for shape in shapes]
    try:
        emit(recording := _Recording(operands), operands)
    except _UnsuitableError:
        return None
    return recording.template()
