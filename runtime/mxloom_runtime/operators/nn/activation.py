"""Activation functions and dropout."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends import arguments
from mxloom_runtime.backends.numpy.arithmetic import narrow, promote, special
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    conflict,
)
from mxloom_runtime.operators import table
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import FloatsOnly, SameShape, resolve_axes, share_shape
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result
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


_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


class LeakyReLU(FloatsOnly, Differentiable):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.kind = settings["act_type"]
        self.hidden_outputs = int(self.kind == "rrelu")
        self.initializers = {1: '["Constant", {"value": 0.25}]'}

    @staticmethod
    def _aligned(gamma: Shape, data: Shape) -> Shape:
        """A vector holds one slope for each channel."""
        if len(gamma) == 1 and len(data) > 1:
            return (1, *gamma, *[1] * (len(data) - 2))
        return gamma

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data = share_shape(inputs, outputs)
        if self.kind != "prelu" or data is None:
            return
        if inputs[1] in (None, (UNKNOWN,)):
            inputs[1] = data[1:2] or data
        gamma = self._aligned(inputs[1] or (), data)
        if len(gamma) != len(data) or any(
            slopes != 1 and conflict(slopes, size) for slopes, size in zip(gamma, data, strict=True)
        ):
            raise MXNetError("gamma of shape ", inputs[1] or (), " does not fit data of ", data)

    def _slopes(self, inputs: Sequence[Array], call: Call) -> Any:
        data, low, high = inputs[0], self.settings["lower_bound"], self.settings["upper_bound"]
        if self.kind == "prelu":
            return inputs[1].reshape(self._aligned(inputs[1].shape, data.shape))
        if self.kind != "rrelu":
            return self.settings["slope"]
        share = uniform(call, data.shape, data.dtype) if call.training else 0.5
        return low + (high - low) * share

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data = inputs[0]
        if self.kind == "gelu":
            share = special().ndtr(data)
            return [data * share], lambda grad: [
                grad * (share + data * np.exp(-data * data / 2) / math.sqrt(2 * math.pi))
            ]
        if self.kind in ("elu", "selu"):
            is_selu = self.kind == "selu"
            alpha, scale = (_SELU_ALPHA, _SELU_SCALE) if is_selu else (self.settings["slope"], 1)
            bent = alpha * np.expm1(np.minimum(data, 0))
            return [scale * np.where(data > 0, data, bent)], lambda grad: [
                grad * scale * np.where(data > 0, 1, bent + alpha)
            ]
        slopes = self._slopes(inputs, call)

        def pullback(grad: Array) -> list[Array]:
            results = [np.where(data > 0, grad, grad * slopes)]
            if self.kind == "prelu":
                results.append(sum_to_shape(grad * np.minimum(data, 0), slopes.shape))
            return results

        return [np.where(data > 0, data, data * slopes)], pullback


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


@lowers(LeakyReLU)
class LeakyReLULowering(Lowering):
    primitives, gradient_primitives = ("leak",), ("leak_backward",)
    saves_output, is_elementwise = False, True

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return self.settings["act_type"] in ("leaky", "gelu")

    def forward(self, program: Program, operands: Operands) -> None:
        (data,), is_gelu = operands.inputs, self.settings["act_type"] == "gelu"
        program.leak(
            output=operands.output,
            data=data,
            count=data.size,
            is_gelu=is_gelu,
            slope=self.settings["slope"],
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (result,) = results
        assert result is not None
        program.leak_backward(
            result=result,
            gradient=gradient,
            data=operands.inputs[0],
            count=result.size,
            is_gelu=self.settings["act_type"] == "gelu",
            slope=self.settings["slope"],
        )
