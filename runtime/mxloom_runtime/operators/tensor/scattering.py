"""Operators whose indices address several axes at once, the outermost first."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.numpy.summation import scattered
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import (
    common_shape,
    require_rank,
    require_sizes,
    share_dtype,
)
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient, summed_at
from mxloom_runtime.operators.tensor.indexing import positions_in


def _coordinates(indices: Array, shape: Shape) -> tuple[Array, ...]:
    lines = indices.reshape(len(indices), *(indices.shape[1:] or (1,)))
    return tuple(
        positions_in(line, size, "raise") for line, size in zip(lines, shape, strict=False)
    )


def _gathered_shape(data: Shape, indices: Shape) -> Shape:
    if not indices[0]:
        raise MXNetError("indices of shape ", indices, " address no axis")
    if indices[0] > len(data):
        raise MXNetError("indices of shape ", indices, " address more axes than ", data, " has")
    return (indices[1:] or (1,)) + data[indices[0] :]


class _Indexed(Differentiable):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))


class GatherND(_Indexed):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[1], "indices", 2, or_more=True)
        return [_gathered_shape(*shapes)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, places = inputs[0], _coordinates(inputs[1], inputs[0].shape)
        return [data[places]], lambda grad: [scattered(data.shape, places, grad)]


class ScatterND(_Indexed):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data, indices), shape = shapes, self.settings["shape"]
        require_sizes(shape, "shape", 1)
        if data != (wanted := _gathered_shape(shape, indices)):
            raise MXNetError("data: expected shape ", wanted, ", but got ", data)
        return [shape]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        output = np.zeros(self.settings["shape"], inputs[0].dtype, like=inputs[0])
        places = _coordinates(inputs[1], output.shape)
        output[places] = inputs[0]
        return [output], lambda grad: [grad[places]]


class OverwriteND(ScatterND):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0, 1))

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        common_shape([shapes[0], self.settings["shape"]])
        return super().output_shapes(*shapes[1:])

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        output = inputs[0].copy()
        output[_coordinates(inputs[2], output.shape)] = inputs[1]
        return [output], no_gradient


class BatchTake(_Indexed):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data, indices = shapes
        require_rank(data, "a", 2, or_more=True)
        if math.prod(data[:-1]) != math.prod(indices):
            raise MXNetError("indices of shape ", indices, " do not fit the rows of ", data)
        return [indices]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data, indices), width = inputs, inputs[0].shape[-1]
        places = np.arange(0, data.size, width).reshape(indices.shape) + positions_in(
            indices, width
        )
        return [data.take(places)], lambda grad: [summed_at(places, grad, data.size)]


class FillElements(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[0], "lhs", 2)
        if not shapes[1] == shapes[2] == shapes[0][:1]:
            raise MXNetError("mhs and rhs need one element for each row of ", shapes[0])
        return shapes

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        output = inputs[0].copy()
        output[np.arange(len(output)), positions_in(inputs[2], output.shape[1], "raise")] = inputs[
            1
        ]
        return [output], no_gradient


class IndexCopy(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        old, index, new = shapes
        require_rank(index, "index_vector", 1)
        if new != index + old[1:]:
            raise MXNetError("new_tensor: expected shape ", index + old[1:], ", but got ", new)
        return [old]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0, 2))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        output, rows = inputs[0].copy(), positions_in(inputs[1], len(inputs[0]), "raise")
        output[rows] = inputs[2]

        def pullback(grad: Array) -> list[Array | None]:
            others = grad.copy()
            others[rows] = 0
            return [others, None, grad[rows]]

        return [output], pullback


class Retain(_Indexed):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[1], "indices", 1)
        return shapes

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        rows = positions_in(inputs[1], len(inputs[0]), "raise")

        def retained(array: Array) -> list[Array]:
            result = np.zeros_like(array)
            result[rows] = array[rows]
            return [result]

        return retained(inputs[0]), retained


class RavelMultiIndex(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), shape = shapes, self.settings["shape"]
        require_sizes(shape[1:], "shape", 1)
        if len(data) != 2 or data[0] != len(shape):
            raise MXNetError("data needs one row for each axis of ", shape, ", but is ", data)
        return [data[1:]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        strides = np.cumprod([1, *self.settings["shape"][:0:-1]])[::-1]
        return [strides @ inputs[0].astype(np.int64)], no_gradient


class UnravelIndex(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        shape = self.settings["shape"]
        if not shape:
            raise MXNetError("needs a shape")
        require_sizes(shape[1:], "shape", 1)
        return [(len(shape), *shapes[0])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        rest, coordinates = inputs[0].astype(np.int64), []
        first, *others = self.settings["shape"]
        for size in reversed(others):
            rest, coordinate = np.divmod(rest, size)
            coordinates.append(coordinate)
        return [np.stack([rest % first if first > 0 else rest, *coordinates[::-1]])], no_gradient
