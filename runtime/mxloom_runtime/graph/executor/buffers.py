"""The memory of a plan, handed out while it is made so that later values reuse earlier ones'."""

from __future__ import annotations

import math
from collections import Counter, defaultdict

from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape


class Buffers:
    def __init__(self, back_end: BackEnd, blocks: list[Array]) -> None:
        """`blocks` are those of plans that never run at the same time. New ones are added to it."""
        self._back_end, self._blocks = back_end, blocks
        self._free: dict[int, list[Array]] = defaultdict(list)
        for block in reversed(blocks):
            self._free[len(block)].append(block)
        self._taken: dict[int, Array] = {}
        self._holds: Counter[int] = Counter()

    def take(self, shape: Shape, dtype: DType) -> Array:
        """An array without values, held once. The block freed last is likeliest to be cached."""
        size = math.prod(shape) * dtype.itemsize
        fitting = [room for room, free in self._free.items() if free and size <= room <= 4 * size]
        if fitting:
            block = self._free[min(fitting)].pop()
        else:
            block = self._back_end.aligned(size)
            self._blocks.append(block)
        self._taken[id(block.base)] = block
        self._holds[id(block.base)] = 1
        return block[:size].view(dtype).reshape(shape)

    def hold(self, array: Array, times: int = 1) -> None:
        """Any view of a taken array counts for it. Other arrays are ignored."""
        key = id(array.base)
        if key in self._taken:
            self._holds[key] += times
            if not self._holds[key]:
                block = self._taken.pop(key)
                self._free[len(block)].append(block)

    def release(self, *arrays: Array) -> None:
        for array in arrays:
            self.hold(array, -1)
