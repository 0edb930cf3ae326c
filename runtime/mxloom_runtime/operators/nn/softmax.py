"""Softmax and those of its variants that are not losses."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.numpy.summation import summed
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import Shape, Shapes
from mxloom_runtime.operators.inference import (
    expect,
    fix_dtype,
    replaced,
    require_floats,
    resolve_axis,
    share_dtype,
    share_shape,
)
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers


def softmax(data: Array, axis: int) -> Array:
    exponentials: Array = np.exp(data - data.max(axis, keepdims=True))
    exponentials /= summed(exponentials, axis, keepdims=True)
    return exponentials


class Softmax(Kernel):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.axis = settings["axis"]
        self.temperature = 1 if settings["temperature"] is None else settings["temperature"]

    def normalize(self, scores: Array) -> Array:
        return softmax(scores, self.axis)

    def differentiate(self, grad: Array, output: Array) -> Array:
        return as_array(output * (grad - summed(grad * output, self.axis, keepdims=True)))

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["use_length"] and len(inputs) == 1:
            raise MXNetError("use_length is only for softmax")
        if self.temperature == 0:
            raise MXNetError("temperature cannot be 0")
        shape = share_shape(inputs, outputs)
        if shape is not None:
            axis = resolve_axis(self.axis, len(shape))
            if inputs[1:]:
                expect(inputs, 1, replaced(shape, axis) or (1,), "length")

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if self.settings["dtype"]:
            fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]))
        else:
            share_dtype(inputs, outputs, (0,))
        require_floats(inputs[:1] + outputs)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        dtype = np.dtype(self.settings["dtype"] or inputs[0].dtype)
        scores = narrow(inputs[0], np.result_type(inputs[0], dtype, np.float32))
        scores = scores / self.temperature
        if not inputs[1:]:
            return [narrow(self.normalize(scores), dtype)]
        axis = self.axis % scores.ndim
        lengths = np.trunc(inputs[1]).reshape(replaced(scores.shape, axis, 1))
        inside = np.indices(scores.shape, sparse=True)[axis] < lengths
        return [
            narrow(np.where(inside, self.normalize(np.where(inside, scores, -np.inf)), 0), dtype)
        ]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        result = self.differentiate(promote(gradients[0]), promote(outputs[0]))
        return [narrow(result / self.temperature, inputs[0].dtype), None][: len(inputs)]


class LogSoftmax(Softmax):
    def normalize(self, scores: Array) -> Array:
        shifted = scores - scores.max(self.axis, keepdims=True)
        return as_array(shifted - np.log(summed(np.exp(shifted), self.axis, keepdims=True)))

    def differentiate(self, grad: Array, output: Array) -> Array:
        return as_array(grad - np.exp(output) * summed(grad, self.axis, keepdims=True))


class Softmin(Softmax):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.temperature = -self.temperature


class SoftmaxActivation(Softmax):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        axis = 1 if settings["mode"] == "channel" else -1
        fixed = {"axis": axis, "temperature": None, "dtype": None, "use_length": False}
        super().__init__({**settings, **fixed})


def add_softmax(program: Program, output: Array, data: Array, logarithmic: bool = False) -> None:
    length = output.shape[-1]
    program.softmax_rows(
        output=output, data=data, rows=output.size // length, length=length, logarithmic=logarithmic
    )


@lowers(Softmax, LogSoftmax)
class SoftmaxLowering(Lowering):
    primitives, gradient_primitives = ("softmax_rows",), ("softmax_rows_backward",)
    saved_inputs = slice(0)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        is_last = self.settings["axis"] in (-1, len(output) - 1) and len(output) > 0
        return is_last and len(shapes) == 1 and self.settings["temperature"] in (None, 1)

    def forward(self, program: Program, operands: Operands) -> None:
        logarithmic = isinstance(self.kernel, LogSoftmax)
        add_softmax(program, operands.output, operands.inputs[0], logarithmic)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (result,), length = results, gradient.shape[-1]
        assert result is not None
        program.softmax_rows_backward(
            result=result,
            gradient=gradient,
            output=operands.output,
            rows=gradient.size // length,
            length=length,
            logarithmic=isinstance(self.kernel, LogSoftmax),
        )


@lowers(Softmax, LogSoftmax, Softmin)
class SoftmaxAxisLowering(Lowering):
    kernel: Softmax
    primitives, gradient_primitives = ("softmax_axis",), ("softmax_axis_backward",)
    typed_inputs, saved_inputs = slice(1), slice(0)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return len(output) > 0 and (len(shapes) == 1 or self._layout(output).inner == 1)

    def has_gradient(self, position: int) -> bool:
        return position == 0

    def _layout(self, shape: Shape) -> Layout:
        return Layout.around(shape, self.kernel.axis)

    def forward(self, program: Program, operands: Operands) -> None:
        data, *lengths = operands.inputs
        program.softmax_axis(
            output=operands.output,
            data=data,
            lengths=lengths[0] if lengths else None,
            layout=self._layout(data.shape),
            length_type=operands.inputs[-1].dtype,
            temperature=self.kernel.temperature,
            logarithmic=isinstance(self.kernel, LogSoftmax),
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        assert results[0] is not None
        program.softmax_axis_backward(
            result=results[0],
            gradient=gradient,
            output=operands.output,
            layout=self._layout(gradient.shape),
            temperature=self.kernel.temperature,
            logarithmic=isinstance(self.kernel, LogSoftmax),
        )
