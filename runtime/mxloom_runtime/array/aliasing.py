"""Keeps the autograd graph correct when aliased memory is written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.autograd.versions import Version
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.weak_set import WeakSet
from mxloom_runtime.operators.kernel import Kernel

if TYPE_CHECKING:
    from mxloom_runtime.array.ndarray import NDArray


class Buffer:
    """The memory of an array that has views. Each view is a contiguous range of it."""

    __slots__ = ("versions", "views")

    def __init__(self, versions: WeakSet[Version] | None = None) -> None:
        self.versions: WeakSet[Version] = WeakSet() if versions is None else versions
        self.views: WeakSet[NDArray] = WeakSet()

    def detached(self) -> Buffer:
        """The same memory, for arrays through which no gradient passes to these."""
        return Buffer(self.versions)

    def preserve(self) -> None:
        for version in self.versions.members():
            version.preserve()
        self.versions.clear()


def overlaps(array: NDArray) -> Iterator[tuple[NDArray, slice, slice]]:
    """Each other view that overlaps the array, with the shared range in it and in the array."""
    for view in array.buffer.views.members() if array.buffer else ():
        shift = view.offset - array.offset
        start, stop = max(shift, 0), min(shift + view.size, array.size)
        if view is not array and start < stop:
            yield view, slice(start - shift, stop - shift), slice(start, stop)


class _Overlap(Kernel):
    """The output has no history, except for one range of elements that comes from the input."""

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        result = np.zeros_like(inputs[0])
        result.reshape(-1)[self.settings["source"]] = gradients[0].reshape(-1)[self.settings["run"]]
        return [result]


def record_overlaps(written: NDArray, call: Call) -> None:
    """After a recorded write, adds the overlapping views to the graph too."""
    if tape.is_wanted([written]):
        for view, run, source in overlaps(written):
            kernel = _Overlap({"run": run, "source": source})
            tape.record("a write through a view", kernel, call, [written], [view])
