"""The matrix multiplications of multi-head attention, on projections interleaved by head."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mxloom_runtime.backends.arguments import View
from mxloom_runtime.backends.numpy.summation import matmul
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly, SameShape, require_rank
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result


def _head_size(shape: Shape, heads: int, parts: int) -> int:
    require_rank(shape, "the projections", 3)
    if shape[2] % (heads * parts):
        raise MXNetError(
            "the projections of shape ", shape, f" do not hold {parts} for each of {heads} heads"
        )
    return shape[2] // (heads * parts)


def _unpacked(projections: Array, heads: int, parts: int) -> Array:
    """From (time, batch, head and part and feature) to (part, batch and head, time, feature)."""
    steps, batch, _ = projections.shape
    return projections.reshape(steps, batch * heads, parts, -1).transpose(2, 1, 0, 3)


def _packed(*parts: Array) -> Array:
    """The inverse of `_unpacked`, except for a reshape."""
    return np.stack(parts).transpose(2, 1, 0, 3)


class Scores(FloatsOnly, Differentiable):
    """One input holds queries, keys and values; or one the queries, and another the rest."""

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        heads, queries, keys = self.settings["heads"], shapes[0], shapes[-1]
        if len(shapes) == 1:
            _head_size(queries, heads, 3)
        elif _head_size(queries, heads, 1) != _head_size(keys, heads, 2) or queries[1] != keys[1]:
            raise MXNetError("queries of shape ", queries, " do not fit keys_values of ", keys)
        return [(queries[1] * heads, queries[0], keys[0])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        heads, apart = self.settings["heads"], len(inputs) == 2
        queries = _unpacked(inputs[0], heads, 1 if apart else 3)[0]
        keys = _unpacked(inputs[-1], heads, 2 if apart else 3)[-2]
        scale = 1 / math.sqrt(keys.shape[-1])

        def pullback(grad: Array) -> list[Array]:
            first, *rest = (
                matmul(scale * grad, keys),
                matmul(scale * swap_last(grad), queries),
                np.zeros_like(keys),
            )
            return [_packed(first), _packed(*rest)] if apart else [_packed(first, *rest)]

        return [matmul(scale * queries, swap_last(keys))], pullback


class SelfAttended(FloatsOnly, Differentiable):
    parts = 3

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (projections, attention), heads = shapes, self.settings["heads"]
        size = _head_size(projections, heads, self.parts)
        require_rank(attention, "attention", 3)
        if attention != (wanted := (projections[1] * heads, attention[1], projections[0])):
            raise MXNetError("attention: expected shape ", wanted, ", but got ", attention)
        return [(attention[1], projections[1], heads * size)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (projections, attention), heads = inputs, self.settings["heads"]
        *others, values = _unpacked(projections, heads, self.parts)

        def pullback(grad: Array) -> list[Array]:
            (grad,) = _unpacked(grad, heads, 1)
            return [
                _packed(*map(np.zeros_like, others), matmul(swap_last(attention), grad)),
                matmul(grad, swap_last(values)),
            ]

        output = _packed(matmul(attention, values)).reshape(
            attention.shape[1], projections.shape[1], -1
        )
        return [output], pullback


class CrossAttended(SelfAttended):
    parts = 2


class DivSqrtDim(SameShape, Differentiable):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        root = math.sqrt(inputs[0].shape[-1])
        return [inputs[0] / root], lambda grad: [grad / root]


class _Stack(NamedTuple):
    """A stack of matrices within an array."""

    base: Array
    view: View

    @classmethod
    def of(cls, array: Array) -> _Stack:
        return cls(array, View.with_axes_of(array, array))

    @classmethod
    def of_part(cls, projections: Array, heads: int, parts: int, number: int) -> _Stack:
        part = _unpacked(projections, heads, parts)[number]
        return cls(projections, View.with_axes_of(part, projections))

    @property
    def transposed(self) -> _Stack:
        sizes, strides = ((*each[:-2], each[-1], each[-2]) for each in self.view[1:])
        return _Stack(self.base, View(self.view.offset, sizes, strides))


def _add_products(
    program: Program, products: _Stack, left: _Stack, right: _Stack, scale: float = 1
) -> None:
    program.multiply_views(
        products=products.base,
        left=left.base,
        right=right.base,
        products_view=products.view,
        left_view=left.view,
        right_view=right.view,
        scale=scale,
    )


@lowers(Scores)
class ScoresLowering(Lowering):
    primitives = gradient_primitives = ("multiply_views",)
    saves_output = False

    def _queries(self, array: Array, is_apart: bool) -> _Stack:
        return _Stack.of_part(array, self.settings["heads"], 1 if is_apart else 3, 0)

    def _keys(self, array: Array, is_apart: bool) -> _Stack:
        return _Stack.of_part(array, self.settings["heads"], 2 if is_apart else 3, -2)

    def _factors(self, inputs: Sequence[Array]) -> tuple[_Stack, _Stack, float]:
        """The queries, the keys and the scale."""
        queries, keys = (
            self._queries(inputs[0], len(inputs) > 1),
            self._keys(inputs[-1], len(inputs) > 1),
        )
        return queries, keys, 1 / math.sqrt(keys.view.sizes[-1])

    def forward(self, program: Program, operands: Operands) -> None:
        queries, keys, scale = self._factors(operands.inputs)
        _add_products(program, _Stack.of(operands.output), queries, keys.transposed, scale)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        queries, keys, scale = self._factors(operands.inputs)
        head, is_apart = _Stack.of(gradient), len(results) > 1
        if (of_keys := results[-1]) is not None:
            program.add_zeros(of_keys)
            _add_products(program, self._keys(of_keys, is_apart), head.transposed, queries, scale)
        if (of_queries := results[0]) is not None:
            _add_products(program, self._queries(of_queries, is_apart), head, keys, scale)


@lowers(SelfAttended, CrossAttended)
class AttendedLowering(Lowering):
    kernel: SelfAttended
    primitives = gradient_primitives = ("multiply_views",)
    saves_output = False

    def _values(self, projections: Array) -> _Stack:
        return _Stack.of_part(projections, self.settings["heads"], self.kernel.parts, -1)

    def _by_head(self, output: Array) -> _Stack:
        return _Stack.of_part(output, self.settings["heads"], 1, 0)

    def forward(self, program: Program, operands: Operands) -> None:
        projections, attention = operands.inputs
        output = self._by_head(operands.output)
        _add_products(program, output, _Stack.of(attention), self._values(projections))

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (projections, attention), head = operands.inputs, self._by_head(gradient)
        if (result := results[0]) is not None:
            program.add_zeros(result)
            _add_products(program, self._values(result), _Stack.of(attention).transposed, head)
        if (result := results[1]) is not None:
            _add_products(program, _Stack.of(result), head, self._values(projections).transposed)
