"""Reductions with NumPy's axes: none means all, an empty list none, and results may be scalars."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, promoted_dtype
from mxloom_runtime.backends.numpy.summation import sum_of_squares, wide_sum
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import resolve_axes
from mxloom_runtime.operators.math import reduction as classic
from mxloom_runtime.operators.numpy.base import (
    BOOL,
    FLOAT64,
    INT64,
    NumpyKernel,
    common_dtype,
    floating,
)
from mxloom_runtime.operators.pullback import Result, no_gradient


class Reducing(NumpyKernel):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        if settings.get("initial") is not None:
            raise MXNetError("a reduction takes no initial value")

    def axes(self, rank: int) -> tuple[int, ...]:
        listed = self.settings["axis"]
        listed = (listed,) if isinstance(listed, int) else listed
        if listed is None or (not rank and listed in ((0,), (-1,))):
            return tuple(range(rank))
        return resolve_axes(listed, rank)

    def kept_shape(self, shape: Shape) -> Shape:
        axes = self.axes(len(shape))
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))

    def reduced_shape(self, shape: Shape) -> Shape:
        if self.settings.get("keepdims"):
            return self.kept_shape(shape)
        axes = self.axes(len(shape))
        return tuple(size for axis, size in enumerate(shape) if axis not in axes)

    def term_count(self, shape: Shape) -> int:
        return math.prod(shape[axis] for axis in self.axes(len(shape)))

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [self.reduced_shape(shapes[0])] * self.output_count

    def output_dtype(self, *dtypes: DType) -> DType:
        return np.dtype(self.settings.get("dtype") or self.default_dtype(dtypes[0]))

    def default_dtype(self, dtype: DType) -> DType:
        return dtype

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        raise NotImplementedError

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        """The gradient, given `grad` and `output` with their reduced axes kept."""
        return 0

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,) = inputs
        output = self.reduce(data, self.axes(data.ndim)).reshape(self.reduced_shape(data.shape))

        def pullback(grad: Array) -> list[Array]:
            kept, result = self.kept_shape(data.shape), np.empty_like(data)
            grad = narrow(grad, promoted_dtype(data.dtype)).reshape(kept)
            result[...] = self.spread(grad, data, output.reshape(kept))
            return [result]

        return [output], pullback


class Sum(Reducing):
    def default_dtype(self, dtype: DType) -> DType:
        return INT64 if dtype == BOOL else dtype

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return wide_sum(data, axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return grad


class Prod(Sum):
    reduce, spread = classic.Prod.reduce, classic.Prod.spread


class Mean(Reducing):
    def default_dtype(self, dtype: DType) -> DType:
        return floating(dtype)

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        total, dtype = wide_sum(data, axes), self.output_dtype(data.dtype)
        if data.dtype.kind != "f" and dtype.kind != "f":
            total = narrow(total, dtype)  # The sum wraps, as in NumPy.
        return narrow(total, FLOAT64) / self.term_count(data.shape)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return grad / self.term_count(data.shape)


class Max(Reducing):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.max(axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return grad * (data == output)


class Min(Max):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.min(axes)


class ArgMax(Reducing):
    def default_dtype(self, dtype: DType) -> DType:
        return INT64

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.argmax(axes[0] if len(axes) == 1 else None)


class ArgMin(ArgMax):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.argmin(axes[0] if len(axes) == 1 else None)


class AllTrue(Reducing):
    def default_dtype(self, dtype: DType) -> DType:
        return BOOL

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.all(axes)


class AnyTrue(AllTrue):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.any(axes)


class Variance(Reducing):
    hidden_outputs = 1

    def output_names(self) -> Sequence[str]:
        return ("var",)

    def default_dtype(self, dtype: DType) -> DType:
        return floating(dtype)

    def _deviations(self, data: Array) -> Any:
        total = narrow(wide_sum(data, self.axes(data.ndim), keepdims=True), FLOAT64)
        return narrow(data, FLOAT64) - total / self.term_count(data.shape)

    def _divisor(self, data: Array) -> int:
        return int(max(self.term_count(data.shape) - self.settings["ddof"], 0))

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return sum_of_squares(self._deviations(data), axes) / self._divisor(data)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return 2 * grad * self._deviations(data) / self._divisor(data)


class Deviation(Variance):
    def output_names(self) -> Sequence[str]:
        return ("std",)

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return np.sqrt(super().reduce(data, axes))

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return np.where(output == 0, 0, super().spread(grad, data, output) / (2 * output))


class Average(Reducing):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.output_count = 1 + settings["returned"]
        self.hidden_outputs = 2 - self.output_count

    def output_dtype(self, *dtypes: DType) -> DType:
        return floating(common_dtype(dtypes))

    def _aligned(self, data: Shape, weights: Shape) -> Shape:
        """The shape in which the weights broadcast against the data."""
        if weights == data:
            return data
        axes = self.axes(len(data))
        if len(axes) != 1 or weights != (data[axes[0]],):
            raise MXNetError("weights of shape ", weights, " fit neither ", data, " nor one axis")
        return tuple(size if axis in axes else 1 for axis, size in enumerate(data))

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        self._aligned(shapes[0], shapes[-1])
        return super().output_shapes(*shapes)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, given = narrow(inputs[0], FLOAT64), inputs[1:]
        axes, shape = self.axes(data.ndim), self.reduced_shape(data.shape)
        aligned = self._aligned(data.shape, inputs[-1].shape)
        weights = np.broadcast_to(given[0].reshape(aligned) if given else 1.0, data.shape)
        total = wide_sum(weights, axes, keepdims=True)
        mean = wide_sum(data * weights, axes, keepdims=True) / total

        def pullback(grad: Array, *of_total: Array) -> list[Array]:
            share = grad.reshape(total.shape) / total
            of_weights = share * (data - mean) + sum(g.reshape(total.shape) for g in of_total)
            return [share * weights, sum_to_shape(of_weights, aligned)]

        return [mean.reshape(shape), total.reshape(shape)], pullback


class Percentile(Reducing):
    def output_dtype(self, *dtypes: DType) -> DType:
        return floating(dtypes[0])

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(shapes[1] if shapes[1:] else ()) + self.reduced_shape(shapes[0])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, ranks = narrow(inputs[0], FLOAT64), (*inputs, self.settings["q_scalar"])[1]
        method, ranks = self.settings["interpolation"], narrow(ranks, FLOAT64)
        found = np.percentile(data, ranks.ravel(), self.axes(data.ndim), method=method)
        return [found.reshape(ranks.shape + self.reduced_shape(data.shape))], no_gradient
