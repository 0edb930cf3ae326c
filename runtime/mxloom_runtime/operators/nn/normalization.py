"""Batch normalization (OP-5, OP-6)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.numpy.summation import averaged, mean_square, summed
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes, unify
from mxloom_runtime.operators.inference import (
    expect,
    fix_dtype,
    require_floats,
    resolve_axis,
    share_dtype,
    share_shape,
)
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers

_PARAMETERS = ("gamma", "beta", "moving_mean", "moving_var")


class BatchNorm(Kernel):
    writes_in_inference = False
    gives_variance = False
    """Otherwise the output named `var` is the inverse of the standard deviation, as in MXNet."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.hidden_outputs += 0 if settings["output_mean_var"] else 2
        self.initializers = {3: '["zero", {}]', 4: '["one", {}]'}

    def output_names(self) -> Sequence[str]:
        return ("output", "mean", "var") if self.settings["output_mean_var"] else ("output",)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data = share_shape(inputs, outputs)
        if data is not None:
            channels = (data[resolve_axis(self.settings["axis"], len(data))],)
            for position, name in enumerate(_PARAMETERS, 1):
                expect(inputs, position, channels, name)
            for position in range(1, len(outputs)):
                unify(outputs, position, channels)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        dtype = share_dtype(inputs, outputs, (0,))
        if dtype is not None:
            require_floats([dtype])
            for dtypes in (inputs, outputs):
                for position in range(1, len(dtypes)):
                    fix_dtype(dtypes, position, np.promote_types(dtype, np.float32))

    def _by_channel(self, array: Array) -> Array:
        """As (before, channel, after), against which a column of channels broadcasts."""
        axis = self.settings["axis"] % array.ndim
        return promote(array).reshape(math.prod(array.shape[:axis]), array.shape[axis], -1)

    def _uses_batch(self, call: Call) -> bool:
        return call.training and not self.settings["use_global_stats"]

    def _scale(self, gamma: Array, inverse_deviation: Array) -> Array:
        return inverse_deviation if self.settings["fix_gamma"] else gamma * inverse_deviation

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, gamma, beta, moving_mean, moving_var = inputs
        values = self._by_channel(data)
        mean = averaged(values, (0, 2)) if self._uses_batch(call) else moving_mean.copy()
        output = values - mean[:, None]
        variance = moving_var
        if self._uses_batch(call):
            variance, momentum = mean_square(output, (0, 2)), self.settings["momentum"]
            moving_mean[...] = momentum * moving_mean + (1 - momentum) * mean
            moving_var[...] = momentum * moving_var + (1 - momentum) * variance
        inverse_deviation = narrow(1 / np.sqrt(variance + self.settings["eps"]), mean.dtype)
        # Copies, since the caller may overwrite the outputs.
        call.saved = mean.copy(), inverse_deviation.copy()
        output *= self._scale(gamma, inverse_deviation)[:, None]
        output += beta[:, None]
        spread = narrow(variance, mean.dtype).copy() if self.gives_variance else inverse_deviation
        results = [narrow(output, data.dtype).reshape(data.shape), mean, spread]
        return results[: len(self.output_names())]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        data, gamma = inputs[:2]
        mean, inverse_deviation = call.saved
        grad = self._by_channel(gradients[0])
        normalized = (self._by_channel(data) - mean[:, None]) * inverse_deviation[:, None]
        gamma_grad, beta_grad = summed(grad * normalized, (0, 2)), summed(grad, (0, 2))
        data_grad = None
        if needed[0]:
            if self._uses_batch(call):
                count = data.size // len(mean)
                grad = grad - (
                    normalized * (gamma_grad / count)[:, None] + (beta_grad / count)[:, None]
                )
            scaled = grad * self._scale(gamma, inverse_deviation)[:, None]
            data_grad = narrow(scaled, data.dtype).reshape(data.shape)
        return [
            data_grad,
            None if self.settings["fix_gamma"] else gamma_grad,
            beta_grad,
            None,
            None,
        ]


class ChannelsFirstBatchNorm(BatchNorm):
    gives_variance = True

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({**settings, "axis": 1})


class SyncBatchNorm(ChannelsFirstBatchNorm):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        if self._uses_batch(call) and (count := self.settings["ndev"]) > 1:
            raise MXNetError(
                f"cannot share a batch's statistics among {count} devices; "
                "train with ndev=1, or with use_global_stats"
            )
        return super().forward(inputs, call)


class BatchNormWithReLU(BatchNorm):
    hidden_outputs = 1

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        output, *statistics = super().forward(inputs, call)
        return [np.maximum(output, 0), *statistics]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return super().backward([gradients[0] * (outputs[0] > 0)], inputs, outputs, needed, call)


@lowers(BatchNorm)
class BatchNormLowering(Lowering):
    primitives = ("batch_statistics", "fold_normalization", "scale_channels", "copy_to_all")
    gradient_primitives = ("batch_norm_backward",)
    activates, typed_inputs, saved_inputs, saves_output = True, slice(1), slice(1), False

    def has_gradient(self, position: int) -> bool:
        return position < 3

    def _layout(self, shape: Shape) -> Layout:
        return Layout.around(shape, self.settings["axis"])

    def _uses_batch(self, operands: Operands) -> bool:
        return operands.training and not self.settings["use_global_stats"]

    def fold(
        self,
        program: Program,
        parameters: Sequence[Array],
        bias: Array | None = None,
        *,
        is_inverse: bool = False,
    ) -> tuple[Array, Array, Array]:
        """The scale and shift for data without this bias, and the inverse standard deviation.

        With `is_inverse`, the last parameter is the inverse standard deviation, not the variance.
        """
        gamma, beta, mean, spread = parameters
        scale, shift, room = np.empty((3, len(mean)), mean.dtype, like=mean)
        inverse, variance = (spread, None) if is_inverse else (room, spread)
        program.fold_normalization(
            scale=scale,
            shift=shift,
            inverse=inverse,
            mean=mean,
            variance=variance,
            gamma=None if self.settings["fix_gamma"] else gamma,
            beta=beta,
            bias=bias,
            channels=len(mean),
            eps=self.settings["eps"],
        )
        return scale, shift, inverse

    def forward(self, program: Program, operands: Operands) -> None:
        data, gamma, beta, moving_mean, moving_variance = operands.inputs
        layout, mean, spread = self._layout(data.shape), np.empty_like(moving_mean), moving_variance
        if uses_batch := self._uses_batch(operands):
            spread = np.empty_like(moving_variance)
            program.batch_statistics(
                data=data,
                mean=mean,
                inverse=spread,
                moving_mean=moving_mean,
                moving_variance=moving_variance,
                layout=layout,
                momentum=self.settings["momentum"],
                eps=self.settings["eps"],
            )
        else:
            program.add_copies(moving_mean, [mean])
        scale, _, inverse = self.fold(program, (gamma, beta, mean, spread), is_inverse=uses_batch)
        operands.saved = mean, inverse, scale
        program.scale_channels(
            output=operands.output,
            data=data,
            mean=mean,
            scale=scale,
            beta=beta,
            layout=layout,
            activation=operands.activation,
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        mean, inverse, scale = operands.saved
        program.batch_norm_backward(
            gradient=gradient,
            data=operands.inputs[0],
            mean=mean,
            inverse=inverse,
            scale=scale,
            of_data=results[0],
            of_gamma=results[1],
            of_beta=results[2],
            layout=self._layout(gradient.shape),
            uses_batch=self._uses_batch(operands),
            fix_gamma=self.settings["fix_gamma"],
        )
