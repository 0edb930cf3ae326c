"""Where a plan keeps its values, and how later values reuse the memory of earlier ones."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.plan.typed_graph import ValueType, memory_of

LARGEST_COPY = 1 << 20
"""Bytes. Copying a larger value costs more than preparing the kernel calls that use it anew."""
_ALIGNMENT = 64


class Place(Enum):
    ARENA = auto()
    """At a fixed offset in a block of memory that the plan's values share."""
    BOUND = auto()
    """In an array of the caller's that stays the same from pass to pass, such as a weight."""
    PASSED = auto()
    """In whatever array or sparse value each pass gives or makes."""
    FUSED = auto()
    """Nowhere: it is written and read piece by piece, within fused elementwise calls."""


@dataclass(eq=False, slots=True)
class Buffer:
    """The memory of one value and of its views. It is written once in each pass."""

    shape: Shape
    dtype: DType
    context: Context
    place: Place = Place.ARENA
    may_be_sparse: bool = False
    within: tuple[Buffer, int] | None = None
    """The buffer of the arena that it is a part of, and its offset there in bytes."""

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def is_cheap_to_copy(self) -> bool:
        return self.nbytes <= LARGEST_COPY


class Slot(NamedTuple):
    buffer: Buffer
    shape: Shape


def new_slot(type_: ValueType, place: Place = Place.ARENA) -> Slot:
    return Slot(Buffer(type_.shape, type_.dtype, memory_of(type_.context), place), type_.shape)


def incoming_slot(type_: ValueType) -> Slot:
    """For a value that is made outside the arena. A small, dense one is copied into it."""
    slot = new_slot(type_)
    slot.buffer.may_be_sparse = type_.stype != "default"
    if slot.buffer.may_be_sparse or not slot.buffer.is_cheap_to_copy:
        slot.buffer.place = Place.PASSED
    return slot


class _FreeList:
    """Best fit, with neighbouring gaps merged."""

    def __init__(self) -> None:
        self.size = 0
        self._stops: dict[int, int] = {}
        self._starts: dict[int, int] = {}

    def take(self, size: int) -> int:
        gaps = [
            (stop - start, start) for start, stop in self._stops.items() if stop - start >= size
        ]
        # Without a gap that fits, the arena grows, from its last gap if it ends in one.
        start = min(gaps)[1] if gaps else self._starts.get(self.size, self.size)
        stop = self._stops.pop(start, start)
        self._starts.pop(stop, None)
        if start + size < stop:
            self._stops[start + size], self._starts[stop] = stop, start + size
        self.size = max(self.size, start + size)
        return start

    def give_back(self, start: int, size: int) -> None:
        stop = self._stops.pop(start + size, start + size)
        self._starts.pop(stop, None)
        start = self._starts.pop(start, start)
        self._stops[start], self._starts[stop] = stop, start


def assign_offsets(
    lifetimes: Sequence[tuple[Sequence[Buffer], Sequence[Buffer]]],
) -> tuple[dict[Buffer, int], dict[Context, int]]:
    """The offset of each buffer, and the size of each device's arena.

    `lifetimes` has, for each task in order, the buffers that it starts and those that end with it.
    """
    wholes: dict[Buffer, tuple[Buffer, int]] = {}
    # A whole is written after its parts.
    for buffer in reversed([each for started, _ in lifetimes for each in started]):
        outer, offset = buffer.within or (buffer, 0)
        whole, base = wholes.get(outer, (outer, 0))
        wholes[buffer] = whole, base + offset
    unended = Counter(whole for whole, _ in wholes.values())
    starts: dict[Buffer, int] = {}
    free: dict[Context, _FreeList] = defaultdict(_FreeList)
    for started, ended in lifetimes:
        for whole in (wholes[buffer][0] for buffer in started):
            if whole not in starts:
                starts[whole] = free[whole.context].take(_padded(whole))
        for whole in (wholes[buffer][0] for buffer in ended):
            unended[whole] -= 1
            if not unended[whole]:
                free[whole.context].give_back(starts[whole], _padded(whole))
    offsets = {buffer: starts[whole] + offset for buffer, (whole, offset) in wholes.items()}
    return offsets, {context: each.size for context, each in free.items()}


def _padded(buffer: Buffer) -> int:
    return -(-max(buffer.nbytes, 1) // _ALIGNMENT) * _ALIGNMENT
