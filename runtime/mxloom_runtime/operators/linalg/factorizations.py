"""Factors, inverses and determinants of the matrices in the two innermost axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shape_convention import of_result
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly
from mxloom_runtime.operators.linalg.matrices import require_square
from mxloom_runtime.operators.pullback import Differentiable, Result


def _mirrored(matrices: Array) -> Array:
    """The symmetric matrices with the same lower triangle."""
    return np.asarray(np.tril(matrices) + swap_last(np.tril(matrices, -1)))


def _inverse(matrices: Array) -> Array:
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        raise MXNetError("A is singular") from None


class _Square(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_square(shapes[0])
        return shapes


class Inverse(_Square):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        inverse = _inverse(inputs[0])
        return [inverse], lambda grad: [-swap_last(inverse) @ grad @ swap_last(inverse)]


class _Triangular(_Square):
    def _oriented(self, matrices: Array) -> Array:
        return matrices if self.settings["lower"] else swap_last(matrices)


class Cholesky(_Triangular):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        try:
            lower = np.linalg.cholesky(self._oriented(inputs[0]))
        except np.linalg.LinAlgError:
            raise MXNetError("A is not positive definite") from None

        def pullback(grad: Array) -> list[Array]:
            inverse, middle = _inverse(lower), _mirrored(swap_last(lower) @ self._oriented(grad))
            return [swap_last(inverse) @ middle @ inverse / 2]

        return [self._oriented(lower)], pullback


class CholeskyInverse(_Triangular):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        inverse = _inverse(np.tril(self._oriented(inputs[0])))
        output = swap_last(inverse) @ inverse
        return [output], lambda grad: [
            self._oriented(-np.tril(output @ (grad + swap_last(grad)) @ swap_last(inverse)))
        ]


def _log_determinant_slopes(matrices: Array, signs: Array, grad: Array) -> list[Array]:
    """As in MXNet, a singular matrix gets no gradient."""
    stack, regular = matrices.reshape(-1, *matrices.shape[-2:]), signs.ravel() != 0
    result = np.zeros_like(stack)
    result[regular] = swap_last(_inverse(stack[regular])) * grad.reshape(-1, 1, 1)[regular]
    return [result]


class Determinant(_Square):
    hidden_outputs = 2

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._of_one_matrix = of_result(())

    def output_names(self) -> Sequence[str]:
        return ("output0",)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_square(shapes[0])
        return [shapes[0][:-2] or self._of_one_matrix] * 2

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        output = np.reshape(np.linalg.det(inputs[0]), self.output_shapes(inputs[0].shape)[0])
        return [output], lambda grad: _log_determinant_slopes(inputs[0], output, grad * output)


class LogDeterminant(Determinant):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        shape = self.output_shapes(inputs[0].shape)[0]
        signs, logs = (np.reshape(each, shape) for each in np.linalg.slogdet(inputs[0]))
        return [signs, logs], lambda _, grad: _log_determinant_slopes(inputs[0], signs, grad)


class LQ(FloatsOnly, Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (a,) = shapes
        if len(a) < 2 or a[-2] > a[-1]:
            raise MXNetError("A needs matrices with no more rows than columns, but is ", a)
        return [a, (*a[:-1], a[-2])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        q, lower = (swap_last(factor) for factor in np.linalg.qr(swap_last(inputs[0])))
        return [q, lower], lambda q_grad, lower_grad: [
            swap_last(_inverse(lower))
            @ (q_grad + _mirrored(swap_last(lower) @ lower_grad - q_grad @ swap_last(q)) @ q)
        ]


class SymmetricEigen(_Square):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_square(shapes[0])
        return [shapes[0], shapes[0][:-1]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if not np.isfinite(inputs[0]).all():
            raise MXNetError("A has elements that are not finite")
        values, columns = np.linalg.eigh(inputs[0])
        largest = np.take_along_axis(columns, np.abs(columns).argmax(-2, keepdims=True), -2)
        rows = swap_last(columns * np.sign(largest))

        def pullback(rows_grad: Array, values_grad: Array) -> list[Array]:
            gaps, turn = values[..., :, None] - values[..., None, :], rows_grad @ swap_last(rows)
            inner = np.where(gaps == 0, 0, (turn - swap_last(turn)) / (2 * gaps))
            return [
                swap_last(rows) @ (inner + np.eye(values.shape[-1]) * values_grad[..., None]) @ rows
            ]

        return [rows, values], pullback
