"""Multiplication, diagonals and triangles of the matrices in the two innermost axes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.summation import matmul, summed
from mxloom_runtime.core.arrays import Array, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import (
    FloatsOnly,
    common_shape,
    replaced,
    require_rank,
    resolve_axis,
)
from mxloom_runtime.operators.pullback import Differentiable, Rearrangement, Result


def require_square(shape: Shape) -> None:
    if len(shape) < 2 or shape[-1] != shape[-2]:
        raise MXNetError("A needs square matrices, but has shape ", shape)


def flipped(matrices: Array, flip: bool) -> Array:
    return swap_last(matrices) if flip else matrices


class Gemm(FloatsOnly, Differentiable):
    def _rows_axis(self, rank: int) -> int:
        axis = resolve_axis(self.settings["axis"], rank)
        if axis == rank - 1:
            raise MXNetError("the innermost axis holds the columns, so it cannot hold the rows")
        return axis

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        a, b = shapes[:2]
        require_rank(a, "A", 2, or_more=True)
        require_rank(b, "B", len(a))
        axis = self._rows_axis(len(a))
        rows, inner = (a[-1], a[axis]) if self.settings["transpose_a"] else (a[axis], a[-1])
        other, columns = (b[-1], b[axis]) if self.settings["transpose_b"] else (b[axis], b[-1])
        if inner != other or replaced(a[:-1], axis) != replaced(b[:-1], axis):
            raise MXNetError("cannot multiply the matrices of ", a, " and ", b)
        product = (*replaced(a[:-1], axis, rows), columns)
        common_shape([product, *shapes[2:]])
        return [product]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        settings, axis = self.settings, self._rows_axis(inputs[0].ndim)
        flip_a, flip_b, alpha = settings["transpose_a"], settings["transpose_b"], settings["alpha"]
        a = flipped(inputs[0].swapaxes(axis, -2), flip_a)
        b = flipped(inputs[1].swapaxes(axis, -2), flip_b)
        output = alpha * matmul(a, b).swapaxes(axis, -2)

        def pullback(grad: Array) -> list[Array]:
            scaled = alpha * grad.swapaxes(axis, -2)
            factors = (
                flipped(matmul(scaled, swap_last(b)), flip_a),
                flipped(matmul(swap_last(a), scaled), flip_b),
            )
            addend = [settings["beta"] * grad for _ in inputs[2:]]
            return [*(factor.swapaxes(axis, -2) for factor in factors), *addend]

        return [output + settings["beta"] * inputs[2] if inputs[2:] else output], pullback


class Syrk(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (a,) = shapes
        require_rank(a, "A", 2, or_more=True)
        return [a[:-2] + (a[-1] if self.settings["transpose"] else a[-2],) * 2]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        flip, alpha = self.settings["transpose"], self.settings["alpha"]
        a = flipped(inputs[0], flip)
        return [alpha * matmul(a, swap_last(a))], lambda grad: [
            flipped(alpha * matmul(grad + swap_last(grad), a), flip)
        ]


class Trmm(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        a, b = shapes
        require_square(a)
        require_rank(b, "B", len(a))
        if a[:-2] != b[:-2] or a[-1] != b[-1 if self.settings["rightside"] else -2]:
            raise MXNetError("the matrices of ", a, " and ", b, " do not fit together")
        return [b]

    def from_the_left(self, a: Array, b: Array) -> Result:
        return [matmul(a, b)], lambda grad: [matmul(grad, swap_last(b)), matmul(swap_last(a), grad)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        right, alpha = self.settings["rightside"], self.settings["alpha"]
        flip = self.settings["transpose"] != right
        triangle = np.tril if self.settings["lower"] else np.triu
        (output,), inner = self.from_the_left(
            flipped(triangle(inputs[0]), flip), flipped(inputs[1], right)
        )

        def pullback(grad: Array) -> list[Array]:
            a_grad, b_grad = map(as_array, inner(alpha * flipped(grad, right)))
            return [triangle(flipped(a_grad, flip)), flipped(b_grad, right)]

        return [alpha * flipped(output, right)], pullback


def _solved(a: Array, b: Array) -> Array:
    try:
        return np.linalg.solve(a, b)
    except np.linalg.LinAlgError:
        raise MXNetError("A is singular") from None


class Trsm(Trmm):
    def from_the_left(self, a: Array, b: Array) -> Result:
        solution = _solved(a, b)

        def pullback(grad: Array) -> list[Array]:
            b_grad = _solved(swap_last(a), grad)
            return [-matmul(b_grad, swap_last(solution)), b_grad]

        return [solution], pullback


class SumLogDiag(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_square(shapes[0])
        return [shapes[0][:-2] or (1,)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        diagonal = inputs[0].diagonal(0, -2, -1)
        return [np.atleast_1d(summed(np.log(diagonal), -1))], lambda grad: [
            np.eye(diagonal.shape[-1]) * (grad[..., None] / diagonal)[..., None]
        ]


def _part(size: int, settings: Mapping[str, Any]) -> tuple[Array, Array]:
    """The rows and columns of the diagonal, or of the triangle if the settings have `lower`."""
    offset = settings["offset"]
    if "lower" not in settings:
        rows, columns = np.nonzero(np.eye(size, k=offset))
        return rows, columns
    rows, columns = np.tril_indices(size, -abs(offset))
    is_lower = offset < 0 or (offset == 0 and settings["lower"])
    return (rows, columns) if is_lower else (columns, rows)


class ExtractPart(FloatsOnly, Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (a,) = shapes
        require_square(a)
        side = a[-1] - abs(self.settings["offset"])
        if side < 1:
            raise MXNetError(f"the offset {self.settings['offset']} lies outside ", a)
        return [(*a[:-2], side * (side + 1) // 2 if "lower" in self.settings else side)]

    def rearrange(self, data: Array, fill: float) -> Array:
        rows, columns = _part(data.shape[-1], self.settings)
        return data[..., rows, columns]


class MakeFromPart(FloatsOnly, Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (a,) = shapes
        side = a[-1]
        if "lower" in self.settings:
            side = math.isqrt(2 * a[-1])
            if side * (side + 1) != 2 * a[-1]:
                raise MXNetError(f"{a[-1]} elements do not fill a triangle")
        return [a[:-1] + (side + abs(self.settings["offset"]),) * 2]

    def rearrange(self, data: Array, fill: float) -> Array:
        output = np.full(self.output_shapes(data.shape)[0], fill, data.dtype, like=data)
        rows, columns = _part(output.shape[-1], self.settings)
        output[..., rows, columns] = data
        return output


class KhatriRao(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if {shape[1:] for shape in shapes} != {shapes[0][-1:]}:
            raise MXNetError("needs matrices with the same number of columns")
        return [(math.prod(shape[0] for shape in shapes), shapes[0][1])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        count = len(inputs)
        factors: list[Any] = [
            np.expand_dims(matrix, tuple(axis for axis in range(count) if axis != own))
            for own, matrix in enumerate(inputs)
        ]
        product = as_array(math.prod(factors))

        def pullback(grad: Array) -> list[Array]:
            grad = grad.reshape(product.shape)
            return [
                sum_to_shape(grad * math.prod(factors[:own] + factors[own + 1 :]), factor.shape)
                for own, factor in enumerate(factors)
            ]

        return [product.reshape(-1, product.shape[-1])], pullback
