"""The activations that let something through below zero."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.numpy.arithmetic import special
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    conflict,
)
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import FloatsOnly, share_shape
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.random.draws import uniform

_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


def _alpha_and_scale(settings: Mapping[str, Any]) -> tuple[float, float]:
    return (_SELU_ALPHA, _SELU_SCALE) if settings["act_type"] == "selu" else (settings["slope"], 1)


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
            alpha, scale = _alpha_and_scale(self.settings)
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


@lowers(LeakyReLU)
class ExponentialLowering(Lowering):
    primitives, gradient_primitives = ("bend",), ("bend_backward",)
    saves_output, is_elementwise = False, True

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return self.settings["act_type"] in ("elu", "selu")

    def forward(self, program: Program, operands: Operands) -> None:
        (data,), (alpha, scale) = operands.inputs, _alpha_and_scale(self.settings)
        program.bend(output=operands.output, data=data, count=data.size, alpha=alpha, scale=scale)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data,), (result,) = operands.inputs, results
        alpha, scale = _alpha_and_scale(self.settings)
        assert result is not None
        program.bend_backward(
            result=result, gradient=gradient, data=data, count=data.size, alpha=alpha, scale=scale
        )


@lowers(LeakyReLU)
class ParametricLowering(Lowering):
    primitives, gradient_primitives = ("leak_channels",), ("leak_channels_backward", "sum_channels")
    saves_output = False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        # The kernel's vectors run along the axes after the channels.
        is_vector = self.settings["act_type"] == "prelu" and len(shapes[1]) == 1
        return is_vector and len(output) > 1 and self._layout(*shapes).inner > 1

    @staticmethod
    def _layout(data: Shape, slopes: Shape) -> Layout:
        return Layout(data[0], slopes[0], math.prod(data[1:]) // slopes[0])

    def forward(self, program: Program, operands: Operands) -> None:
        data, slopes = operands.inputs
        layout = self._layout(data.shape, slopes.shape)
        program.leak_channels(output=operands.output, data=data, slopes=slopes, layout=layout)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data, slopes), (of_data, of_slopes) = operands.inputs, results
        layout = self._layout(data.shape, slopes.shape)
        of_rows = program.scratch("slope gradients", (len(data), len(slopes)), data.dtype)
        program.leak_channels_backward(
            result=of_data,
            of_rows=of_rows,
            gradient=gradient,
            data=data,
            slopes=slopes,
            layout=layout,
        )
        if of_slopes is not None:
            program.sum_channels(sums=of_slopes, data=of_rows, layout=layout._replace(inner=1))
