"""The matrix multiplications of multi-head attention, on projections interleaved by head."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.numpy.summation import matmul
from mxloom_runtime.core.arrays import Array, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly, SameShape, require_rank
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
