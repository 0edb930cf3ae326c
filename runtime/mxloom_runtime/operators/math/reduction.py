"""Operators that reduce axes. Reducing all of them gives shape (1,) (OP-7)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import MOST_AXES, Layout, SummedAxes
from mxloom_runtime.backends.numpy.arithmetic import divide, narrow, promote
from mxloom_runtime.backends.numpy.summation import (
    accumulator,
    averaged,
    mean_square,
    running_sum,
    sum_of_squares,
    summed,
    wide_sum,
)
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.shapes import Shape, Shapes, unify
from mxloom_runtime.operators.inference import FloatsOnly, fix_dtype, resolve_axes, resolve_axis
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result


class _Reduction(Kernel):
    def axes(self, rank: int) -> tuple[int, ...]:
        listed = self.settings["axis"]
        if not listed:
            return tuple(range(rank))
        axes = resolve_axes(listed, rank)
        if self.settings.get("exclude"):
            return tuple(axis for axis in range(rank) if axis not in axes)
        return axes

    def kept_shape(self, shape: Shape) -> Shape:
        axes = self.axes(len(shape))
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))

    def reduced_shape(self, shape: Shape) -> Shape:
        if self.settings["keepdims"]:
            return self.kept_shape(shape)
        axes = self.axes(len(shape))
        return tuple(size for axis, size in enumerate(shape) if axis not in axes) or (1,)

    def output_dtype(self, dtype: DType) -> DType:
        return dtype

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        raise NotImplementedError

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        """The gradient, given `grad` and `output` with their reduced axes kept."""
        raise NotImplementedError

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if inputs[0] is not None:
            unify(outputs, 0, self.reduced_shape(inputs[0]))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (data,) = inputs
        reduced = self.reduce(promote(data), self.axes(data.ndim))
        return [
            narrow(reduced, self.output_dtype(data.dtype)).reshape(self.reduced_shape(data.shape))
        ]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        (data,) = inputs
        kept = self.kept_shape(data.shape)
        grad, output = (promote(array).reshape(kept) for array in (gradients[0], outputs[0]))
        result = np.empty_like(data)
        result[...] = self.spread(grad, promote(data), output)
        return [result]


class Sum(_Reduction):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return summed(data, axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return grad


class Mean(_Reduction):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return divide(wide_sum(data, axes), math.prod(data.shape[axis] for axis in axes))

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return divide(grad, data.size // output.size)


@lowers(Sum, Mean)
class SumLowering(Lowering):
    primitives, gradient_primitives = ("sum_axes",), ("sum_axes", "gather_view")
    saved_inputs, saves_output = slice(0), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        assert isinstance(self.kernel, _Reduction)
        self._kept = self.kernel.kept_shape(shapes[0])
        self._axes = SummedAxes.of(shapes[0], self._kept)
        terms = math.prod(shapes[0]) // math.prod(output)
        self._divisor = terms if isinstance(self.kernel, Mean) else 1
        return self._axes is not None and len(self._kept) <= MOST_AXES

    def forward(self, program: Program, operands: Operands) -> None:
        assert self._axes
        program.add_reduction(operands.output, operands.inputs[0], self._axes, self._divisor)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (result,), shares = results, gradient
        assert result is not None
        if self._divisor > 1:
            shares = program.scratch("shares", gradient.shape, gradient.dtype)
            none = SummedAxes(1, Layout(1, gradient.size, 1))
            program.add_reduction(shares, gradient, none, self._divisor)
        program.add_gather(
            result, np.broadcast_to(shares.reshape(self._kept), result.shape), shares
        )


class Max(_Reduction):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.max(axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return grad * (data == output)


class Min(Max):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.min(axes)


class Prod(_Reduction):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.prod(axes, accumulator(data.dtype))

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        # The product of the other elements. `output / data` would be wrong where data is zero.
        axes, is_zero = self.axes(data.ndim), data == 0
        factors = np.where(is_zero, 1, data).astype(accumulator(data.dtype))
        other_zeros = is_zero.sum(axes, keepdims=True) - is_zero
        return grad * np.where(other_zeros, 0, factors.prod(axes, keepdims=True) / factors)


class Norm(_Reduction):
    def output_dtype(self, dtype: DType) -> DType:
        return np.dtype(self.settings["out_dtype"] or dtype)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if self.settings["out_dtype"]:
            fix_dtype(outputs, 0, np.dtype(self.settings["out_dtype"]))
        else:
            super().infer_dtypes(inputs, outputs)

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        if self.settings["ord"] == 1:
            return wide_sum(np.abs(data), axes)
        return np.sqrt(sum_of_squares(data, axes))

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        if self.settings["ord"] == 1:
            return grad * np.sign(data)
        return grad * np.where(output == 0, 0, data / output)


class ArgMax(_Reduction):
    def axes(self, rank: int) -> tuple[int, ...]:
        axis = self.settings["axis"]
        return tuple(range(rank)) if axis is None else (resolve_axis(axis, rank),)

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.argmax(self.settings["axis"])

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return 0


class ArgMin(ArgMax):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return data.argmin(self.settings["axis"])


class NanSum(Sum):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return summed(np.where(np.isnan(data), 0, data), axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return np.where(np.isnan(data), 0, grad)


class NanProd(Prod):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return super().reduce(np.where(np.isnan(data), 1, data), axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        missing = np.isnan(data)
        return np.where(missing, 0, super().spread(grad, np.where(missing, 1, data), output))


class SquareSum(_Reduction):
    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        return summed(np.square(data), axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        return 2 * grad * data


class ArgMaxChannel(ArgMax):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({"axis": 1, "keepdims": False})


class Moments(FloatsOnly, Differentiable):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.mean = Mean({**settings, "axis": settings["axes"]})

    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [self.mean.reduced_shape(shapes[0])] * 2

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), axes = inputs, self.mean.axes(inputs[0].ndim)
        mean, shape = averaged(data, axes, keepdims=True), self.mean.reduced_shape(data.shape)

        def pullback(mean_grad: Array, variance_grad: Array) -> list[Array]:
            spread = 2 * (data - mean) * variance_grad.reshape(mean.shape)
            return [(mean_grad.reshape(mean.shape) + spread) * (mean.size / data.size)]

        return [mean.reshape(shape), mean_square(data - mean, axes).reshape(shape)], pullback


class CumulativeSum(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if self.settings["axis"] is None:
            return [(math.prod(shapes[0]),)]
        resolve_axis(self.settings["axis"], len(shapes[0]))
        return shapes

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if self.settings["dtype"]:
            fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]))
        elif inputs[0] == np.bool_:
            fix_dtype(outputs, 0, np.dtype(np.int64))
        else:
            super().infer_dtypes(inputs, outputs)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        axis = self.settings["axis"]
        output = running_sum(narrow(inputs[0], self.settings["dtype"] or inputs[0].dtype), axis)
        return [output], lambda grad: [np.flip(running_sum(np.flip(grad, axis), axis), axis)]
