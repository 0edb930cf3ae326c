"""Operators that join arrays, cut them, or insert and delete slices."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes
from mxloom_runtime.operators.inference import replaced, require_rank, resolve_axis
from mxloom_runtime.operators.numpy.base import NumpyKernel, placeholder
from mxloom_runtime.operators.pullback import Result, summed_at
from mxloom_runtime.operators.tensor import joining as classic


class _Joining(NumpyKernel):
    saves_operands = False

    def part_shape(self, shape: Shape) -> Shape:
        """The shape in which an input is joined."""
        raise NotImplementedError

    def axis(self, rank: int) -> int:
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        parts = list(map(self.part_shape, shapes))
        first, axis = parts[0], self.axis(len(parts[0]))
        for part in parts:
            if len(part) != len(first) or replaced(part, axis) != replaced(first, axis):
                raise MXNetError("cannot join ", first, " and ", part, f" along axis {axis}")
        return [replaced(first, axis, sum(part[axis] for part in parts))]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        parts = [array.reshape(self.part_shape(array.shape)) for array in inputs]
        axis = self.axis(parts[0].ndim)
        cuts = list(itertools.accumulate(part.shape[axis] for part in parts[:-1]))
        return [np.concatenate(parts, axis)], lambda grad: np.split(grad, cuts, axis)


class Concatenate(_Joining):
    def output_names(self) -> Sequence[str]:
        return ("out",)

    def part_shape(self, shape: Shape) -> Shape:
        return (math.prod(shape),) if self.settings["axis"] is None else shape

    def axis(self, rank: int) -> int:
        return resolve_axis(self.settings["axis"] or 0, rank)


class VStack(_Joining):
    def part_shape(self, shape: Shape) -> Shape:
        return (1,) * (2 - len(shape)) + shape

    def axis(self, rank: int) -> int:
        return 0


class HStack(_Joining):
    def part_shape(self, shape: Shape) -> Shape:
        return shape or (1,)

    def axis(self, rank: int) -> int:
        return min(rank - 1, 1)


class DStack(_Joining):
    def part_shape(self, shape: Shape) -> Shape:
        return np.atleast_3d(placeholder(shape)).shape

    def axis(self, rank: int) -> int:
        return 2


class ColumnStack(HStack):
    def part_shape(self, shape: Shape) -> Shape:
        return shape + (1,) * (2 - len(shape))


class HSplit(classic.Split):
    always_stated = ("indices",)

    def axis(self, shape: Shape) -> int:
        require_rank(shape, "data", 1, or_more=True)
        return min(len(shape) - 1, 1)

    def allows_empty_parts(self) -> bool:
        return True


class DSplit(HSplit):
    always_stated = ("indices", "axis")  # type: ignore[assignment]

    def axis(self, shape: Shape) -> int:
        require_rank(shape, "data", 3, or_more=True)
        return 2


class _AlongAxis(NumpyKernel):
    """Without an axis it works on the flattened first input, whose dtype the output has."""

    def output_dtype(self, *dtypes: DType) -> DType:
        return dtypes[0]

    def lines(self, shape: Shape) -> tuple[Shape, int]:
        axis = self.settings["axis"]
        return ((math.prod(shape),), 0) if axis is None else (shape, resolve_axis(axis, len(shape)))

    def stated_place(self) -> int | slice:
        position = self.settings["int_ind"]
        cut = slice(self.settings["start"], self.settings["stop"], self.settings["step"])
        return cut if position is None else position


class Delete(_AlongAxis):
    """With a second input, that lists the positions, and those outside the axis are ignored."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.has_dynamic_shape = settings["int_ind"] is None and settings["step"] is None

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if len(inputs) != 1 + self.has_dynamic_shape:
            raise MXNetError("needs int_ind, or step, or else the positions as a second input")
        if not self.has_dynamic_shape:
            super().infer_shapes(inputs, outputs)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        shape, axis = self.lines(shapes[0])
        dropped = range(shape[axis])[self.stated_place()]
        count = len(dropped) if isinstance(dropped, range) else 1
        return [replaced(shape, axis, shape[axis] - count)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        shape, axis = self.lines(inputs[0].shape)
        kept = np.ones(shape[axis], bool)
        if inputs[1:]:
            positions = inputs[1].astype(np.int64).ravel()
            kept[positions[(positions >= 0) & (positions < len(kept))]] = False
        else:
            kept[self.stated_place()] = False

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros(shape, grad.dtype)
            np.moveaxis(result, axis, 0)[kept] = np.moveaxis(grad, axis, 0)
            return [result]

        return [inputs[0].reshape(shape).compress(kept, axis)], pullback


class Insert(_AlongAxis):
    """Its inputs are the array, the values unless `val` is given, and perhaps the positions."""

    takes_positions = False

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        shape, axis = self.lines(shapes[0])
        values = shapes[1] if self.settings["val"] is None else ()
        values = (1,) * (len(shape) - len(values)) + values
        place = self.stated_place()
        if self.takes_positions:
            count, is_lone = math.prod(shapes[-1]), not shapes[-1]
        elif isinstance(place, slice):
            count, is_lone = len(range(shape[axis])[place]), False
        else:
            count, is_lone = 1, True
        if count == 1:
            # As in NumPy, any number of slices can go in at one position.
            count = values[0 if is_lone else axis]
        return [replaced(shape, axis, shape[axis] + count)]

    def _inserted(self, data: Array, values: Any, positions: Array) -> Array:
        place: Any = positions.astype(np.int64) if self.takes_positions else self.stated_place()
        return np.insert(data, place, values, self.settings["axis"])

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, has_values = inputs[0], self.settings["val"] is None
        values = inputs[1] if has_values else np.array(self.settings["val"])

        def pullback(grad: Array) -> list[Array]:
            own, added = np.split(np.arange(data.size + values.size), [data.size])
            sources = self._inserted(
                own.reshape(data.shape), added.reshape(values.shape), inputs[-1]
            )
            totals = summed_at(sources, grad, data.size + values.size)
            return np.split(totals, [data.size])[: 1 + has_values]

        return [self._inserted(data, values, inputs[-1])], pullback


class InsertAtPositions(Insert):
    takes_positions = True
