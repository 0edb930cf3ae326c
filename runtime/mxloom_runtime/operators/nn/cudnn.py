"""The lowerings that a GPU tries first. They take only what cuDNN computes as MXNet does."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Activation, Layout
from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.backends.cuda.back_end import GpuBackEnd
from mxloom_runtime.backends.cuda.cudnn_program import CudnnProgram
from mxloom_runtime.backends.cuda.libraries.cudnn import MOST_ELEMENTS, MOST_TERMS
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands
from mxloom_runtime.operators.nn import convolution, normalization, pooling

Results = Sequence[Array | None]


class _Convolution(convolution.ConvolutionLowering):
    def forward(self, program: Program, *arguments: Any, **named: Any) -> None:
        super().forward(CudnnProgram(program), *arguments, **named)

    def backward(self, program: Program, *arguments: Any, **named: Any) -> None:
        super().backward(CudnnProgram(program), *arguments, **named)


class _Deconvolution(convolution.DeconvolutionLowering):
    primitives = ("convolve_backward_data", "finish_convolution")

    def forward(self, program: Program, operands: Operands) -> None:
        (data, weight, *bias), output = operands.inputs, operands.output
        CudnnProgram(program).convolve_backward_data(
            result=output, gradient=data, weight=weight, sizes=self._sizes(data, weight, output)
        )
        if bias:
            program.finish_convolution(
                output=output,
                shift=bias[0],
                layout=Layout(len(output), output.shape[1], math.prod(output.shape[2:])),
                activation=Activation.IDENTITY,
            )

    def backward(self, program: Program, *arguments: Any, **named: Any) -> None:
        super().backward(CudnnProgram(program), *arguments, **named)


class _Pooling(pooling.PoolingLowering):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        if not super().accepts(shapes, output):
            return False
        data, window = shapes[0], self._window(shapes[0])
        # cuDNN has no window that overhangs the padding, or that lies within it.
        return (
            math.prod(window.kernel) <= pooling.LARGEST_AVERAGE
            and all(np.less(window.pad, window.kernel))
            and all(np.less_equal(window.kernel, data[2:]))
            and window.steps(data[2:]) == output[2:]
            and max(math.prod(data), math.prod(output)) <= MOST_ELEMENTS
        )

    def _arguments(self, operands: Operands) -> tuple[Any, ...]:
        (data,), output, mode = operands.inputs, operands.output, "MAX"
        if self.settings["pool_type"] == "avg":
            counted = "INCLUDE" if self._counts_padding else "EXCLUDE"
            mode = f"AVERAGE_COUNT_{counted}_PADDING"
        return mode, self._window(data.shape).over(data.shape, output.shape), data, output

    def forward(self, program: Program, operands: Operands) -> None:
        CudnnProgram(program).add_pooling(*self._arguments(operands))

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Results
    ) -> None:
        if self.settings["pool_type"] == "max":
            # cuDNN does not say which of several equal maxima gets the gradient.
            super().backward(program, operands, gradient, results)
        else:
            arguments: Any = (*self._arguments(operands), gradient, *results)
            CudnnProgram(program).add_pooling_backward(*arguments)


class _BatchNorm(normalization.BatchNormLowering):
    """With the moving statistics our own kernel runs, which also applies the activation."""

    saved_inputs = slice(2)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        layout = self._layout(output)
        is_short = layout.outer * layout.inner <= MOST_TERMS and layout.outer < 2**16
        fits = layout.inner > 1 and is_short and layout.size <= MOST_ELEMENTS
        return fits and self.settings["eps"] >= 0

    def _arguments(self, operands: Operands) -> tuple[Layout, float, Array, Array]:
        data, gamma = operands.inputs[:2]
        scale = np.ones_like(gamma) if self.settings["fix_gamma"] else gamma
        return self._layout(data.shape), self.settings["eps"], data, scale

    def forward(self, program: Program, operands: Operands) -> None:
        if not self._uses_batch(operands):
            super().forward(program, operands)
            return
        (beta, moving_mean, moving_variance), output = operands.inputs[2:], operands.output
        mean, inverse = operands.saved = CudnnProgram(program).add_batch_norm(
            *self._arguments(operands), beta, output
        )
        program.move_statistics(
            moving_mean=moving_mean,
            moving_variance=moving_variance,
            mean=mean,
            inverse=inverse,
            channels=len(mean),
            momentum=self.settings["momentum"],
            eps=self.settings["eps"],
        )
        if activation := operands.activation:
            program.activate(output=output, data=output, count=output.size, activation=activation)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Results
    ) -> None:
        if not self._uses_batch(operands):
            super().backward(program, operands, gradient, results)
            return
        CudnnProgram(program).add_batch_norm_backward(
            *self._arguments(operands), operands.saved, gradient, results[:3]
        )
        if self.settings["fix_gamma"] and (of_gamma := results[1]) is not None:
            program.add_copies(np.zeros_like(of_gamma), [of_gamma])


_LOWERINGS: dict[type[Kernel], type[Lowering]] = {
    convolution.Convolution: _Convolution,
    convolution.Deconvolution: _Deconvolution,
    pooling.Pooling: _Pooling,
    normalization.BatchNorm: _BatchNorm,
}


def lowering_of(kernel: Kernel, back_end: BackEnd) -> type[Lowering] | None:
    assert isinstance(back_end, GpuBackEnd)
    kind = _LOWERINGS.get(type(kernel))
    return kind if kind and not kernel.settings.get("cudnn_off") and back_end.cudnn else None
