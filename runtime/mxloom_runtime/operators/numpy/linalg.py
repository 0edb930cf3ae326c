"""Linear systems and decompositions, for stacks of matrices in the last two axes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import require_rank, resolve_axes
from mxloom_runtime.operators.numpy.base import FLOAT64, NumpyKernel, common_dtype
from mxloom_runtime.operators.pullback import Result, no_gradient


def _transposed(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def _require_square(shape: Shape) -> None:
    require_rank(shape, "A", 2, or_more=True)
    if shape[-1] != shape[-2]:
        raise MXNetError("needs square matrices, but got shape ", shape)


def require_finite(matrices: Array) -> Array:
    """LAPACK's iterations need not end for NaN or an infinity."""
    if not np.isfinite(matrices).all():
        raise MXNetError("the matrix has an element that is NaN or infinite")
    return matrices


class _Lapack(NumpyKernel):
    def output_dtype(self, *dtypes: DType) -> DType:
        dtype = common_dtype(dtypes)
        return dtype if dtype.kind == "f" else FLOAT64


class Solve(_Lapack):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        matrices, sides = shapes
        _require_square(matrices)
        if matrices[:-1] not in (sides, sides[:-1]):
            raise MXNetError("right-hand sides of shape ", sides, " do not fit ", matrices)
        return [sides]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        matrices, sides = inputs
        solution = np.linalg.solve(
            matrices, sides[..., None] if sides.ndim < matrices.ndim else sides
        )

        def pullback(grad: Array) -> list[Array]:
            of_sides = np.linalg.solve(_transposed(matrices), grad.reshape(solution.shape))
            return [-of_sides @ _transposed(solution), of_sides]

        return [solution.reshape(sides.shape)], pullback


class TensorInverse(_Lapack):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (shape,), count = shapes, self.settings["ind"]
        if math.prod(shape[:count]) != math.prod(shape[count:]):
            raise MXNetError(f"the first {count} axes of ", shape, " and the others differ in size")
        return [shape[count:] + shape[:count]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        size = math.isqrt(inputs[0].size)
        inverse = np.linalg.inv(inputs[0].reshape(size, size))
        return [inverse.reshape(self.output_shapes(inputs[0].shape)[0])], lambda grad: [
            -inverse.T @ grad.reshape(size, size) @ inverse.T
        ]


class TensorSolve(_Lapack):
    def _order(self, rank: int) -> list[int]:
        last = resolve_axes(self.settings["a_axes"] or (), rank)
        return [*(axis for axis in range(rank) if axis not in last), *last]

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        tensor, sides = shapes
        moved = tuple(tensor[axis] for axis in self._order(len(tensor)))
        unknowns = moved[len(sides) - len(tensor) :]
        if not math.prod(unknowns) == math.prod(sides) == math.sqrt(math.prod(tensor)):
            raise MXNetError("shapes ", tensor, " and ", sides, " are no square system")
        return [unknowns]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        tensor, sides = inputs
        order = self._order(tensor.ndim)
        moved = tensor.transpose(order)
        matrix = moved.reshape(sides.size, sides.size)
        solution = np.linalg.solve(matrix, sides.ravel())

        def pullback(grad: Array) -> list[Array]:
            of_sides = np.linalg.solve(matrix.T, grad.ravel())
            of_matrix = -np.outer(of_sides, solution).reshape(moved.shape)
            return [of_matrix.transpose(np.argsort(order).tolist()), of_sides]

        return [solution.reshape(self.output_shapes(tensor.shape, sides.shape)[0])], pullback


class PseudoInverse(_Lapack):
    def output_dtype(self, *dtypes: DType) -> DType:
        return super().output_dtype(dtypes[0])

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[0], "A", 2, or_more=True)
        *stack, rows, columns = shapes[0]
        if np.broadcast_shapes(tuple(stack), *shapes[1:]) != tuple(stack):
            raise MXNetError("rcond of shape ", shapes[1], " does not fit ", shapes[0])
        return [(*stack, columns, rows)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        cutoff = inputs[1] if inputs[1:] else self.settings["rcond"]
        inverse = np.linalg.pinv(require_finite(inputs[0]), cutoff, self.settings["hermitian"])
        return [inverse], no_gradient


class SingularValues(_Lapack):
    output_count = 3

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (shape,) = shapes
        require_rank(shape, "A", 2, or_more=True)
        if shape[-2] > shape[-1]:
            raise MXNetError("needs at least as many columns as rows, but got shape ", shape)
        return [(*shape[:-1], shape[-2]), shape[:-1], shape]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        u, s, v = np.linalg.svd(narrow(require_finite(inputs[0]), FLOAT64), full_matrices=False)
        # The largest element of each right vector is made positive.
        signs = np.sign(np.take_along_axis(v, np.abs(v).argmax(-1)[..., None], -1))
        u, v, column, row = u * _transposed(signs), v * signs, s[..., None], s[..., None, :]

        def pullback(of_u: Array, of_s: Array, of_v: Array) -> list[Array]:
            gaps = row**2 - column**2
            weights = np.where(gaps == 0, 0, 1 / gaps)
            left, right = _transposed(u) @ of_u, v @ _transposed(of_v)
            inner = weights * (
                (left - _transposed(left)) * row + column * (right - _transposed(right))
            )
            inner += of_s[..., None] * np.eye(s.shape[-1])
            outside = np.where(column == 0, 0, (of_v - _transposed(right) @ v) / column)
            return [u @ (inner @ v + outside)]

        return [u, s, v], pullback


class Eigenvalues(_Lapack):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        _require_square(shapes[0])
        return [shapes[0][:-1], shapes[0]]

    def decompose(self, matrices: Array) -> Any:
        if triangle := self.settings.get("UPLO"):
            return np.linalg.eigh(matrices, triangle)
        values, vectors = np.linalg.eig(matrices)
        # Rounding splits a repeated real eigenvalue into a pair with small imaginary parts.
        if (np.abs(values.imag) > 1e-3 * np.abs(values).max(-1, keepdims=True)).any():
            raise MXNetError("the matrix has complex eigenvalues, which no array can hold")
        return values.real, vectors.real

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return self.decompose(require_finite(inputs[0])), no_gradient


class Eigenvectors(Eigenvalues):
    output_count = 2
