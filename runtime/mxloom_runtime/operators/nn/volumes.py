"""The compiled form of a convolution over three axes.

The slices that a window covers along the first of them are stacked as channels. Each output slice
is then a sample of a convolution over two axes, with the same weights.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from numpy.lib.stride_tricks import as_strided

from mxloom_runtime.backends.arguments import ConvolutionSizes, Layout, SummedAxes
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.lowering import Lowering, Operands
from mxloom_runtime.operators.nn.windows import Window


class VolumeLowering(Lowering):
    primitives = ("convolve", "gather_view", "scatter_view")
    gradient_primitives = ("convolve_backward_data", "convolve_backward_weight", "sum_axes")
    activates, saved_inputs, saves_output = True, slice(2), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        (data, weight), window = shapes[:2], Window.of(self.settings)
        if len(output) != 5 or not window.suits_kernels or window.pad[0] >= window.span[0]:
            return False
        self._depth, self._pad, self._window = data[2], window.pad[0], window
        self._padded = (*data[:2], data[2] + 2 * self._pad, math.prod(data[3:]))
        self._stacked = (data[0], output[2], data[1], window.kernel[0], self._padded[3])
        self._slices = (data[0], output[2], output[1], math.prod(output[3:]))
        groups, channels = self.settings["num_group"], weight[1] * weight[2]
        samples, planar = data[0] * output[2], window.over(data, output)
        self._sizes = ConvolutionSizes(planar, samples, groups, channels, weight[0] // groups)
        return True

    def _windows(self, padded: Array, tap_distance: int = 0) -> Array:
        """A view in the stacked shape. Each tap lies `tap_distance` bytes further on."""
        sample, channel, depth, element = padded.strides
        step, tap = depth * self._window.stride[0], depth * self._window.dilate[0] + tap_distance
        return as_strided(padded, self._stacked, (sample, step, channel, tap, element))

    def _inside(self, padded: Array) -> Array:
        return padded[:, :, self._pad : self._pad + self._depth]

    def _stack(self, program: Program, data: Array) -> Array:
        if self._pad:
            program.add_zeros(padded := program.scratch("padded", self._padded, data.dtype))
            program.add_scatter(self._inside(padded), padded, data)
        else:
            padded = data.reshape(self._padded)
        stacked: Array = program.scratch("stacked", self._stacked, data.dtype)
        program.add_gather(stacked, self._windows(padded), padded)
        return stacked

    def forward(self, program: Program, operands: Operands) -> None:
        data, weight, *bias = operands.inputs
        slices = program.scratch("slices", self._slices, data.dtype)
        program.convolve(
            output=slices,
            data=self._stack(program, data),
            weight=weight,
            shift=bias[0] if bias else None,
            sizes=self._sizes,
            activation=operands.activation,
        )
        program.add_gather(operands.output, slices.swapaxes(1, 2), slices)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data, weight), sizes = operands.inputs[:2], self._sizes
        head = program.scratch("slices", self._slices, data.dtype)
        program.add_scatter(head.swapaxes(1, 2), head, gradient)
        if results[2:] and results[2] is not None:
            layout = Layout(len(data), len(weight), math.prod(gradient.shape[2:]))
            program.add_reduction(results[2], gradient, SummedAxes(1, layout))
        if results[1] is not None:
            stacked = self._stack(program, data)
            program.convolve_backward_weight(
                result=results[1], gradient=head, data=stacked, sizes=sizes
            )
        if results[0] is not None:
            stacked = program.scratch("stacked", self._stacked, data.dtype)
            program.convolve_backward_data(
                result=stacked, gradient=head, weight=weight, sizes=sizes
            )
            self._unstack(program, stacked, results[0])

    def _unstack(self, program: Program, stacked: Array, result: Array) -> None:
        """Windows overlap, so each tap goes to a volume of its own, and those are added."""
        taps = program.scratch("taps", (self._window.kernel[0], *self._padded), result.dtype)
        padded = program.scratch("padded", self._padded, result.dtype)
        program.add_zeros(taps)
        program.add_scatter(self._windows(taps[0], taps.strides[0]), taps, stacked)
        program.add_sum(padded, list(taps))
        program.add_gather(result, self._inside(padded), padded)
