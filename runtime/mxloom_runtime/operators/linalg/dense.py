"""Matrix multiplication (OP-10)."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.numpy.summation import matmul, wide_sum
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, Gradient, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    conflict,
    product,
    unify,
)
from mxloom_runtime.operators.inference import FloatsOnly, expect, replaced, require_rank
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers


def _product(left: Array, right: Array) -> Array:
    return narrow(matmul(promote(left), promote(right)), left.dtype)


def _as_matrix(array: Array, split: int) -> Array:
    """The axes before `split` make the rows. A length of -1 would not work for an empty array."""
    return array.reshape(math.prod(array.shape[:split]), math.prod(array.shape[split:]))


def _check_contraction(lhs: Shape, rhs: Shape, lhs_axis: int, rhs_axis: int) -> None:
    if conflict(lhs[lhs_axis], rhs[rhs_axis]):
        raise MXNetError(
            Axis(lhs_axis % len(lhs), len(lhs)), " of ", lhs, " does not match ",
            Axis(rhs_axis % len(rhs), len(rhs)), " of ", rhs,
        )  # fmt: skip


class _MatrixProduct(Kernel):
    def matrices(self, lhs: Array, rhs: Array) -> tuple[Array, Array]:
        """The inputs as matrices, or stacks of them, before any transposition."""
        return lhs, rhs

    def product_shape(self, lhs: Shape, rhs: Shape) -> Shape:
        raise NotImplementedError

    def _factors(self, inputs: Sequence[Array]) -> tuple[Array, Array]:
        left, right = self.matrices(*inputs)
        return (
            swap_last(left) if self.settings["transpose_a"] else left,
            swap_last(right) if self.settings["transpose_b"] else right,
        )

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        lhs, rhs = inputs
        if lhs is not None and rhs is not None:
            unify(outputs, 0, self.product_shape(lhs, rhs))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        shape = self.product_shape(inputs[0].shape, inputs[1].shape)
        return [_product(*self._factors(inputs)).reshape(shape)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        left, right = self._factors(inputs)
        grad = gradients[0].reshape(*left.shape[:-1], right.shape[-1])
        results: list[Gradient] = [None, None]
        for position, flag, factors in (
            (0, "transpose_a", (grad, swap_last(right))),
            (1, "transpose_b", (swap_last(left), grad)),
        ):
            if needed[position]:
                result = _product(*factors)
                results[position] = (swap_last(result) if self.settings[flag] else result).reshape(
                    inputs[position].shape
                )
        return results


class Dot(_MatrixProduct):
    def matrices(self, lhs: Array, rhs: Array) -> tuple[Array, Array]:
        return (
            _as_matrix(lhs, 1 if self.settings["transpose_a"] else -1),
            _as_matrix(rhs, -1 if self.settings["transpose_b"] else 1),
        )

    def product_shape(self, lhs: Shape, rhs: Shape) -> Shape:
        require_rank(lhs, "lhs", 1, or_more=True)
        require_rank(rhs, "rhs", 1, or_more=True)
        transposed = self.settings["transpose_a"] or self.settings["transpose_b"]
        if transposed and len(lhs) == len(rhs) == 1:
            raise MXNetError("two vectors cannot be transposed")
        lhs_axis = 0 if self.settings["transpose_a"] else len(lhs) - 1
        rhs_axis = len(rhs) - 1 if self.settings["transpose_b"] else 0
        _check_contraction(lhs, rhs, lhs_axis, rhs_axis)
        return replaced(lhs, lhs_axis) + replaced(rhs, rhs_axis) or (1,)


class BatchDot(_MatrixProduct):
    def product_shape(self, lhs: Shape, rhs: Shape) -> Shape:
        require_rank(lhs, "lhs", 3, or_more=True)
        require_rank(rhs, "rhs", len(lhs))
        rows, lhs_axis = (-1, -2) if self.settings["transpose_a"] else (-2, -1)
        rhs_axis, columns = (-1, -2) if self.settings["transpose_b"] else (-2, -1)
        for axis in range(len(lhs) - 2):
            _check_contraction(lhs, rhs, axis, axis)
        _check_contraction(lhs, rhs, lhs_axis, rhs_axis)
        return (*map(max, lhs[:-2], rhs[:-2]), lhs[rows], rhs[columns])


class FullyConnected(FloatsOnly):
    def _batch_rank(self, rank: int) -> int:
        return 1 if self.settings["flatten"] else rank - 1

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        units, data = self.settings["num_hidden"], inputs[0]
        if len(inputs) > 2 and inputs[2] != (units, 1):
            expect(inputs, 2, (units,), "bias")
        if data is None:
            return
        require_rank(data, "data", 1, or_more=True)
        split = self._batch_rank(len(data))
        try:
            weight = expect(inputs, 1, (units, product(data[split:])), "weight")
        except MXNetError as error:
            raise MXNetError(*error.parts, ", for data of shape ", data) from None
        output = unify(outputs, 0, (*data[:split], units))
        if weight and output:
            features = weight[1:] if len(data) == split + 1 else data[split:]
            unify(inputs, 0, output[:-1] + features)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, weight, *bias = inputs
        output = _product(_as_matrix(data, self._batch_rank(data.ndim)), weight.T)
        if bias:
            output += bias[0].ravel()
        return [output.reshape(*data.shape[: self._batch_rank(data.ndim)], len(weight))]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        data, weight, *bias = inputs
        grad = gradients[0].reshape(-1, len(weight))
        results: list[Gradient] = [None] * len(inputs)
        if needed[0]:
            results[0] = _product(grad, weight).reshape(data.shape)
        if needed[1]:
            results[1] = _product(grad.T, _as_matrix(data, self._batch_rank(data.ndim)))
        if bias and needed[2]:
            results[2] = narrow(wide_sum(grad, 0), grad.dtype).reshape(bias[0].shape)
        return results


@lowers(FullyConnected)
class FullyConnectedLowering(Lowering):
    primitives = ("multiply_matrices",)
    gradient_primitives = ("multiply_matrices", "sum_channels")
    activates, saved_inputs, saves_output = True, slice(2), False

    def forward(self, program: Program, operands: Operands) -> None:
        data, weight, *bias = operands.inputs
        samples = data.reshape(-1, weight.shape[1])
        program.add_product(
            operands.output, samples, weight.T, next(iter(bias), None), operands.activation
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        data, weight = operands.inputs[:2]
        head = gradient.reshape(-1, len(weight))
        if results[0] is not None:
            program.add_product(results[0], head, weight)
        if results[1] is not None:
            program.add_product(results[1], head.T, data.reshape(len(head), -1))
        if results[2:] and results[2] is not None:
            program.sum_channels(
                sums=results[2], data=head, layout=Layout(len(head), len(weight), 1)
            )


@lowers(Dot)
class DotLowering(Lowering):
    primitives = gradient_primitives = ("multiply_matrices",)
    saves_output = False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return all(len(shape) == 2 for shape in shapes)

    def _factors(self, operands: Operands) -> list[Array]:
        flags = (self.settings["transpose_a"], self.settings["transpose_b"])
        pairs = zip(operands.inputs, flags, strict=True)
        return [swap_last(each) if flag else each for each, flag in pairs]

    def _multiply(self, program: Program, product: Array, left: Array, right: Array) -> None:
        program.add_product(product, left, right)

    def forward(self, program: Program, operands: Operands) -> None:
        left, right = self._factors(operands)
        self._multiply(program, operands.output, left, right)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        left, right = self._factors(operands)
        pairs = {
            "transpose_a": (gradient, swap_last(right)),
            "transpose_b": (swap_last(left), gradient),
        }
        for result, (flag, (first, second)) in zip(results, pairs.items(), strict=True):
            if result is not None and self.settings[flag]:
                self._multiply(program, result, swap_last(second), swap_last(first))
            elif result is not None:
                self._multiply(program, result, first, second)


@lowers(BatchDot)
class BatchDotLowering(DotLowering):
    primitives = gradient_primitives = ("multiply_batches",)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return True

    def _multiply(self, program: Program, product: Array, left: Array, right: Array) -> None:
        program.multiply_batches(
            products=product,
            left=left,
            right=right,
            batch=math.prod(left.shape[:-2]),
            rows=left.shape[-2],
            columns=right.shape[-1],
            depth=left.shape[-1],
            left_is_transposed=not left.flags.c_contiguous,
            right_is_transposed=not right.flags.c_contiguous,
        )
