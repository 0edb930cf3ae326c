"""Sums and norms of sparse values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import divide, narrow, promote
from mxloom_runtime.backends.numpy.summation import accumulator, scattered, wide_sum
from mxloom_runtime.core.arrays import Array, Gradient, Rows, Sparse, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.rule import Rule
from mxloom_runtime.operators.sparse.values import (
    converted,
    densified,
    entries_at,
    reshaped,
    stored,
    with_stored,
)


def _sums(value: Sparse, axes: tuple[int, ...]) -> Value:
    """In the accumulator's dtype, with a length of 1 for each of the axes."""
    kept = tuple(1 if axis in axes else size for axis, size in enumerate(value.shape))
    if isinstance(value, Rows):
        sums = wide_sum(value.values, axes, keepdims=True)
        return sums if 0 in axes else Rows(value.indices, sums, kept)
    if len(axes) == 2:
        return wide_sum(value.values).reshape(kept)
    targets = value.indices if axes == (0,) else patterns.row_of_each(value)
    wide = value.values.astype(accumulator(value.dtype))
    return scattered((math.prod(kept),), targets, wide).reshape(kept)


def summed_to(value: Sparse, shape: Shape) -> Value:
    """Undoes broadcasting from `shape`."""
    if value.shape == shape:
        return value
    padded = (1,) * (len(value.shape) - len(shape)) + shape
    axes = tuple(axis for axis, size in enumerate(padded) if size == 1)
    return densified(converted(_sums(value, axes), value.dtype)).reshape(shape)


class _Sum(Rule):
    kernel: Any

    def terms(self, values: Array) -> Array:
        return promote(values)

    def finished(self, sums: Array, count: int) -> Array:
        return sums

    def reduced(self, shape: Shape) -> tuple[tuple[int, ...], int]:
        """The axes, and the number of elements that go into each result."""
        axes = self.kernel.axes(len(shape))
        return axes, math.prod(shape[axis] for axis in axes)

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        (data,) = inputs
        axes, count = self.reduced(data.shape)
        if not axes or not isinstance(data, Sparse):
            return None
        sums = _sums(replace(data, values=self.terms(data.values)), axes)
        values = narrow(self.finished(stored(sums), count), self.kernel.output_dtype(data.dtype))
        return reshaped(with_stored(sums, values), self.kernel.reduced_shape(data.shape))

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        # A view costs no memory, and the operator before this one may read only a few entries.
        (data,) = inputs
        share = self.finished(promote(densified(head)), self.reduced(data.shape)[1])
        kept = narrow(share, data.dtype).reshape(self.kernel.kept_shape(data.shape))
        return np.broadcast_to(kept, data.shape)


class _Mean(_Sum):
    def finished(self, sums: Array, count: int) -> Array:
        result: Array = divide(sums, count)
        return result


class _SquareSum(_Sum):
    def output_stype(self) -> str:
        settings = self.kernel.settings
        keeps_rows = settings["axis"] == (1,) and settings["keepdims"] and not settings["exclude"]
        return "row_sparse" if keeps_rows and self.stypes[0] == "row_sparse" else "default"

    def gradient_stypes(self, head: str) -> list[str]:
        return ["row_sparse" if self.stypes[0] == "row_sparse" else "default"]

    def terms(self, values: Array) -> Array:
        return np.square(promote(values))

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        (data,) = inputs
        if not isinstance(data, Sparse):
            return None
        kept = self.kernel.kept_shape(data.shape)
        grad, result = (promote(entries_at(reshaped(each, kept), data)) for each in (head, output))
        values = self.kernel.spread(grad, promote(data.values), result)
        return replace(data, values=narrow(values, data.dtype))


class _Norm(_SquareSum):
    def output_stype(self) -> str:
        return "default"

    def gradient_stypes(self, head: str) -> list[str]:
        return ["default"]

    def terms(self, values: Array) -> Array:
        if self.kernel.settings["ord"] == 1:
            return np.abs(promote(values))
        return np.square(values, dtype=np.float64)

    def finished(self, sums: Array, count: int) -> Array:
        return sums if self.kernel.settings["ord"] == 1 else np.sqrt(sums)


RULES: dict[str, type[Rule]] = {
    "sum": _Sum,
    "mean": _Mean,
    "_square_sum": _SquareSum,
    "norm": _Norm,
}
