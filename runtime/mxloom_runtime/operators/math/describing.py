"""Operators that report shapes or check values, and have no gradient."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.summation import sum_of_squares
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import fix_dtype, resolve_axis
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient


class _Description(Differentiable):
    has_gradient, dtype = False, "int64"

    def describe(self, *inputs: Array) -> Any:
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(1,)]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, np.dtype(self.dtype))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [np.atleast_1d(self.describe(*inputs))], no_gradient


class ShapeArray(_Description):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(len(shapes[0]),)]

    def describe(self, *inputs: Array) -> Any:
        return inputs[0].shape


class SizeArray(_Description):
    def describe(self, *inputs: Array) -> Any:
        return inputs[0].size


class IndexArray(_Description):
    def _axes(self, rank: int) -> list[int]:
        return [resolve_axis(axis, rank) for axis in self.settings["axes"] or range(rank)]

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(*shapes[0], len(self._axes(len(shapes[0]))))]

    def describe(self, *inputs: Array) -> Any:
        return np.moveaxis(np.indices(inputs[0].shape)[self._axes(inputs[0].ndim)], 0, -1)


class AllFinite(_Description):
    dtype = "float32"

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if not self.settings["init_output"]:
            raise MXNetError("init_output cannot be false: multiply the results instead")
        return [(1,)]

    def describe(self, *inputs: Array) -> Any:
        return np.stack([np.isfinite(array).all() for array in inputs]).all()


class SumsOfSquares(_Description):
    dtype = "float32"

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(len(shapes),)]

    def describe(self, *inputs: Array) -> Any:
        return np.stack([sum_of_squares(array) for array in inputs])


class ArangeLike(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), axis = shapes, self.settings["axis"]
        return shapes if axis is None else [(data[resolve_axis(axis, len(data))],)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (shape,) = self.output_shapes(inputs[0].shape)
        counts = np.arange(math.prod(shape)).reshape(shape) // self.settings["repeat"]
        return [self.settings["start"] + self.settings["step"] * counts], no_gradient
