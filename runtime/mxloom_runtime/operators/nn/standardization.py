"""Normalizations whose statistics come from each sample alone."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.numpy.summation import averaged, mean_square, sum_of_squares, summed
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    is_indivisible,
    unify,
)
from mxloom_runtime.operators.inference import (
    FloatsOnly,
    expect,
    replaced,
    require_rank,
    resolve_axis,
    share_shape,
)
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result


class _Standardization(FloatsOnly, Differentiable):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.hidden_outputs = 0 if settings.get("output_mean_var") else 2

    def output_names(self) -> Sequence[str]:
        return ("output",) if self.hidden_outputs else ("output", "mean", "std")

    def layout(self, data: Shape) -> tuple[Shape, int, int]:
        """A shape to view the data in, its axis that is averaged, and the one along gamma."""
        raise NotImplementedError

    def statistics_shape(self, data: Shape) -> Shape:
        return self.layout(data)[0][:2]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data = share_shape(inputs, outputs)
        if data is not None:
            view, _, scaled = self.layout(data)
            expect(inputs, 1, (view[scaled],), "gamma")
            expect(inputs, 2, (view[scaled],), "beta")
            for position in range(1, len(outputs)):
                unify(outputs, position, self.statistics_shape(data))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        shape = inputs[0].shape
        view, axis, scaled = self.layout(shape)
        others = tuple(each for each in range(len(view)) if each != scaled)
        data = inputs[0].reshape(view)
        gamma, beta = (np.expand_dims(array, others) for array in inputs[1:])
        mean = averaged(data, axis, keepdims=True)
        normalized = data - mean
        std = np.sqrt(mean_square(normalized, axis, keepdims=True) + self.settings["eps"])
        std = std.astype(data.dtype)
        normalized /= std

        def pullback(grad: Array, *_: Array) -> list[Array]:
            grad = grad.reshape(view)
            inner = grad * gamma
            along = normalized * averaged(inner * normalized, axis, keepdims=True)
            data_grad = (inner - averaged(inner, axis, keepdims=True) - along) / std
            return [data_grad, summed(grad * normalized, others), summed(grad, others)]

        statistics = [array.reshape(self.statistics_shape(shape)) for array in (mean, std)]
        return [(normalized * gamma + beta).reshape(shape), *statistics], pullback


class LayerNorm(_Standardization):
    def layout(self, data: Shape) -> tuple[Shape, int, int]:
        axis = resolve_axis(self.settings["axis"], len(data))
        return data, axis, axis

    def statistics_shape(self, data: Shape) -> Shape:
        return replaced(data, self.layout(data)[1], 1)


class InstanceNorm(_Standardization):
    def layout(self, data: Shape) -> tuple[Shape, int, int]:
        require_rank(data, "data", 3, or_more=True)
        return (*data[:2], -1), 2, 1


class GroupNorm(_Standardization):
    def layout(self, data: Shape) -> tuple[Shape, int, int]:
        require_rank(data, "data", 3, or_more=True)
        groups = self.settings["num_groups"]
        if is_indivisible(data[1], groups):
            raise MXNetError(f"num_groups {groups} does not divide the channels of ", data)
        return (data[0], groups, -1), 2, 1


class L2Normalization(FloatsOnly, Differentiable):
    hidden_outputs = 1

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if (data := share_shape(inputs, outputs)) is not None:
            require_rank(data, "data", 3 if self.settings["mode"] == "spatial" else 2, or_more=True)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), mode = inputs, self.settings["mode"]
        axes = (1,) if mode == "channel" else tuple(range(1 + (mode == "spatial"), data.ndim))
        length = np.sqrt(sum_of_squares(data, axes, keepdims=True) + self.settings["eps"])
        length = length.astype(data.dtype)
        output = data / length
        return [output], lambda grad: [
            (grad - output * summed(grad * output, axes, keepdims=True)) / length
        ]


class LocalResponseNorm(FloatsOnly, Differentiable):
    hidden_outputs = 1

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["nsize"] % 2 == 0:
            raise MXNetError(f"nsize must be odd, but it is {self.settings['nsize']}")
        if (data := share_shape(inputs, outputs)) is not None:
            require_rank(data, "data", 4)

    def _neighbourhood(self, array: Array) -> Array:
        """Alpha times the mean over nearby channels."""
        size, channels = self.settings["nsize"], array.shape[1]
        reach = min(size // 2, channels)
        padded = np.pad(array, [(0, 0), (reach, reach), (0, 0), (0, 0)])
        total = sum(padded[:, start : start + channels] for start in range(2 * reach + 1))
        return as_array(total * (self.settings["alpha"] / size))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), beta = inputs, self.settings["beta"]
        energy = self.settings["knorm"] + self._neighbourhood(data * data)
        # The usual power is several times faster as roots.
        scale = 1 / ((root := np.sqrt(energy)) * np.sqrt(root)) if beta == 0.75 else energy**-beta
        return [data * scale], lambda grad: [
            grad * scale - 2 * beta * data * self._neighbourhood(grad * data * scale / energy)
        ]


@lowers(LocalResponseNorm)
class LocalResponseLowering(Lowering):
    primitives, gradient_primitives = ("damp_responses",), ("damp_responses_backward",)
    saves_output = False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return bool(self.settings["beta"] == 0.75 and self.settings["nsize"] > 0)

    def _arguments(self, operands: Operands) -> dict[str, Any]:
        (data,), settings = operands.inputs, self.settings
        return {
            "data": data,
            "layout": Layout(len(data), data.shape[1], math.prod(data.shape[2:])),
            "size": settings["nsize"],
            "alpha": settings["alpha"],
            "bias": settings["knorm"],
        }

    def forward(self, program: Program, operands: Operands) -> None:
        program.damp_responses(output=operands.output, **self._arguments(operands))

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (result,) = results
        assert result is not None
        arguments = self._arguments(operands)
        program.damp_responses_backward(result=result, gradient=gradient, **arguments)


@lowers(LayerNorm)
class LayerNormLowering(Lowering):
    primitives, gradient_primitives = ("layer_norm",), ("layer_norm_backward", "sum_channels")
    saved_inputs, saves_output = slice(2), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return self.settings["axis"] in (-1, len(output) - 1)

    def forward(self, program: Program, operands: Operands) -> None:
        data, gamma, beta = operands.inputs
        rows = data.size // len(gamma)
        means, inverses = operands.saved = tuple(np.empty((2, rows), data.dtype))
        program.layer_norm(
            output=operands.output,
            data=data,
            gamma=gamma,
            beta=beta,
            means=means,
            inverses=inverses,
            rows=rows,
            length=len(gamma),
            eps=self.settings["eps"],
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data, gamma), (means, inverses) = operands.inputs[:2], operands.saved
        program.layer_norm_backward(
            gradient=gradient,
            data=data,
            gamma=gamma,
            means=means,
            inverses=inverses,
            of_data=results[0],
            of_gamma=results[1],
            rows=len(means),
            length=len(gamma),
        )
        if results[2] is not None:
            layout = Layout(len(means), len(gamma), 1)
            program.sum_channels(sums=results[2], data=gradient, layout=layout)


@lowers(InstanceNorm, GroupNorm)
class InstanceNormLowering(Lowering):
    primitives, gradient_primitives = ("instance_norm",), ("instance_norm_backward", "sum_channels")
    activates, saved_inputs, saves_output = True, slice(2), False

    def forward(self, program: Program, operands: Operands) -> None:
        data, gamma, beta = operands.inputs
        means, inverses = operands.saved = tuple(np.empty((2, len(data), len(gamma)), data.dtype))
        program.instance_norm(
            output=operands.output,
            data=data,
            gamma=gamma,
            beta=beta,
            means=means,
            inverses=inverses,
            layout=Layout(len(data), len(gamma), data.size // means.size),
            eps=self.settings["eps"],
            activation=operands.activation,
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data, gamma), (means, inverses) = operands.inputs[:2], operands.saved
        by_sample = program.scratch("by sample", (2, *means.shape), data.dtype)
        program.instance_norm_backward(
            gradient=gradient,
            data=data,
            gamma=gamma,
            means=means,
            inverses=inverses,
            of_data=results[0],
            of_gammas=by_sample[0],
            of_betas=by_sample[1],
            layout=Layout(len(data), len(gamma), data.size // means.size),
        )
        for result, terms in zip(results[1:], by_sample, strict=True):
            if result is not None:
                program.sum_channels(
                    sums=result, data=terms, layout=Layout(len(data), len(gamma), 1)
                )
