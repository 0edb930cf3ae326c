"""Operators that keep the elements, and change the shape or the order of the axes."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import resolve_axis
from mxloom_runtime.operators.numpy.base import NumpyKernel, placeholder
from mxloom_runtime.operators.pullback import Result

_INFER, _COPY, _DROP, _COPY_REST, _MERGE, _SPLIT = range(-1, -7, -1)


def _fitted(sizes: Sequence[int], count: int) -> Shape:
    """The sizes, with a -1 among them replaced so that they hold `count` elements."""
    rest = math.prod(size for size in sizes if size != _INFER)
    if sizes.count(_INFER) == 1 and rest > 0:
        sizes = [count // rest if size == _INFER else size for size in sizes]
    if min(sizes, default=0) < 0 or math.prod(sizes) != count:
        raise MXNetError(f"{count} elements do not fit the shape ", tuple(sizes))
    return tuple(sizes)


class _Reshaping(NumpyKernel):
    saves_operands = False

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        if settings.get("order", "C") != "C":
            raise MXNetError(f"the order must be C, not {settings['order']}")

    def new_shape(self, shape: Shape) -> Shape:
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if len(shapes) != self.output_count:
            raise MXNetError(f"takes {self.output_count} inputs here, not {len(shapes)}")
        return list(map(self.new_shape, shapes))

    def output_dtypes(self, *dtypes: DType) -> Sequence[DType]:
        return dtypes

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        call.saved = lambda *grads: grads
        return [array.reshape(self.new_shape(array.shape)) for array in inputs]


class Reshape(_Reshaping):
    always_stated: Sequence[str] = ("newshape",)

    def new_shape(self, shape: Shape) -> Shape:
        return _fitted(self.settings["newshape"], math.prod(shape))


class ReshapeByCodes(Reshape):
    def new_shape(self, shape: Shape) -> Shape:
        order = -1 if self.settings["reverse"] else 1
        sizes = list(_decoded(list(shape[::order]), iter(self.settings["newshape"][::order])))
        return _fitted(sizes[::order], math.prod(shape))


def _decoded(rest: list[int], codes: Iterator[int]) -> Iterator[int]:
    for code in codes:
        used = {_COPY_REST: len(rest), _MERGE: 2}.get(code, 1)
        taken, rest = rest[:used], rest[used:]
        if code < _SPLIT or (code < _INFER and len(taken) < used):
            raise MXNetError(f"{code} is no size, or no axis is left for it")
        if code in (_COPY, _COPY_REST):
            yield from taken
        elif code == _MERGE:
            yield math.prod(taken)
        elif code == _SPLIT:
            yield from _fitted([next(codes, _SPLIT), next(codes, _SPLIT)], taken[0])
        elif code != _DROP:
            yield code
        elif taken != [1]:
            raise MXNetError(f"-3 drops an axis of length 1, not of {taken[0]}")


class Squeeze(_Reshaping):
    def new_shape(self, shape: Shape) -> Shape:
        if not shape and self.settings["axis"] in ((0,), (-1,)):
            return ()
        return placeholder(shape).squeeze(self.settings["axis"]).shape


class AtLeast1D(_Reshaping):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.output_count = settings["num_args"]

    def new_shape(self, shape: Shape) -> Shape:
        return shape or (1,)


class AtLeast2D(AtLeast1D):
    def new_shape(self, shape: Shape) -> Shape:
        return np.atleast_2d(placeholder(shape)).shape


class AtLeast3D(AtLeast1D):
    def new_shape(self, shape: Shape) -> Shape:
        return np.atleast_3d(placeholder(shape)).shape


class Transpose(NumpyKernel):
    saves_operands = False

    def order(self, rank: int) -> Sequence[int]:
        listed = self.settings["axes"] or range(rank)[::-1]
        axes = [resolve_axis(axis, rank) for axis in listed]
        if sorted(axes) != list(range(rank)):
            raise BadValueError(f"{tuple(listed)} does not list each of {rank} axes once")
        return axes

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [tuple(shapes[0][axis] for axis in self.order(len(shapes[0])))]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        order = tuple(self.order(inputs[0].ndim))
        inverse = tuple(map(order.index, range(len(order))))
        return [inputs[0].transpose(order)], lambda grad: [grad.transpose(inverse)]


class MoveAxis(Transpose):
    def order(self, rank: int) -> Sequence[int]:
        # Each axis of this array is as long as its number.
        numbered = placeholder(tuple(range(rank)))
        return np.moveaxis(numbered, self.settings["source"], self.settings["destination"]).shape


class BroadcastTo(NumpyKernel):
    always_stated = ("shape",)
    saves_operands = False

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), wanted = shapes, self.settings["shape"]
        sizes = [
            data[at] if size == _COPY else size for at, size in enumerate(wanted, -len(wanted))
        ]
        return [np.broadcast_to(placeholder(data), sizes).shape]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        shape = inputs[0].shape
        output = np.broadcast_to(inputs[0], self.output_shapes(shape)[0])
        return [output], lambda grad: [sum_to_shape(grad, shape)]
