"""Activation functions and dropout."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends import arguments
from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
)
from mxloom_runtime.operators import table
from mxloom_runtime.operators.inference import FloatsOnly, SameShape, resolve_axes, share_shape
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.random.draws import uniform


def sigmoid(data: Array) -> Array:
    return as_array(1 / (1 + np.exp(-data)))


_Function = Callable[[Array], Any]
_Slope = Callable[[Array, Array], Any]

_FUNCTIONS: dict[str, tuple[_Function, _Slope]] = {
    "relu": (lambda x: np.maximum(x, 0), lambda x, y: y > 0),
    "sigmoid": (sigmoid, lambda x, y: y * (1 - y)),
    "tanh": (np.tanh, lambda x, y: 1 - y * y),
    "softrelu": (lambda x: np.logaddexp(x, 0), lambda x, y: sigmoid(x)),
    "softsign": (lambda x: x / (1 + np.abs(x)), lambda x, y: 1 / np.square(1 + np.abs(x))),
}


class Activation(SameShape):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        function, _ = _FUNCTIONS[self.settings["act_type"]]
        return [narrow(function(promote(inputs[0])), inputs[0].dtype)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        _, slope = _FUNCTIONS[self.settings["act_type"]]
        return [
            narrow(gradients[0] * slope(promote(inputs[0]), promote(outputs[0])), inputs[0].dtype)
        ]

    def traced_backward(
        self, functions: Any, gradient: Any, inputs: Sequence[Any], output: Any
    ) -> Sequence[Any] | None:
        if (name := self.settings["act_type"]) == "softrelu":
            return [gradient * functions.sigmoid(inputs[0])]
        return table.operation(name, {}).kernel.traced_backward(functions, gradient, inputs, output)


class Dropout(FloatsOnly):
    hidden_outputs = 1

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = share_shape(inputs, outputs)
        if shape is not None:
            resolve_axes(self.settings["axes"], len(shape))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (data,), rate = inputs, self.settings["p"]
        call.saved = None
        if rate == 0 or not (call.training or self.settings["mode"] == "always"):
            return [data]
        shared = resolve_axes(self.settings["axes"], data.ndim)
        shape = [1 if axis in shared else size for axis, size in enumerate(data.shape)]
        survives = uniform(call, shape, np.float32) >= rate
        call.saved = survives * data.dtype.type(1 / (1 - rate) if rate < 1 else 0)
        return [data * call.saved]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [gradients[0] if call.saved is None else gradients[0] * call.saved]


COMPILED_ACTIVATIONS = {
    "relu": arguments.Activation.RELU,
    "tanh": arguments.Activation.TANH,
    "sigmoid": arguments.Activation.SIGMOID,
}


@lowers(Activation)
class ActivationLowering(Lowering):
    primitives, gradient_primitives = ("activate",), ("activate_backward",)
    saved_inputs, is_elementwise = slice(0), True

    @property
    def code(self) -> arguments.Activation:
        return COMPILED_ACTIVATIONS[self.settings["act_type"]]

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return self.settings["act_type"] in COMPILED_ACTIVATIONS

    def forward(self, program: Program, operands: Operands) -> None:
        (data,), output = operands.inputs, operands.output
        program.activate(output=output, data=data, count=data.size, activation=self.code)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (result,) = results
        assert result is not None
        program.activate_backward(
            result=result,
            gradient=gradient,
            output=operands.output,
            count=result.size,
            activation=self.code,
        )
