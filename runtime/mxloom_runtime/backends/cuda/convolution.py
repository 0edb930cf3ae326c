"""Convolution as im2col and a matrix multiplication per group, on as many samples as fit."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_runtime.backends.arguments import Activation, ConvolutionSizes, Layout
from mxloom_runtime.backends.cuda.launches import Launches
from mxloom_runtime.core.arrays import Array, DType, swap_last

MOST_UNFOLDED = 1 << 26
"""Elements of scratch memory, unless one sample needs more."""


class _Part:
    """A slice of the batch, with its data and its output as matrices."""

    def __init__(
        self, program: Launches, sizes: ConvolutionSizes, rows: slice, dtype: DType
    ) -> None:
        window, groups, samples = sizes.window, sizes.groups, rows.stop - rows.start
        steps = window.y.steps * window.x.steps
        depth = sizes.channels * window.y.kernel * window.x.kernel
        self.rows, self._program, self._window = rows, program, window
        self._channels = groups * sizes.channels
        self.layout = Layout(samples, groups * sizes.filters, steps)
        self.unfolded = program.scratch("unfolded", (groups, depth, samples * steps), dtype)
        self.product = program.scratch("product", (groups, sizes.filters, samples * steps), dtype)
        self.weight_shape = (groups, sizes.filters, depth)

    def unfold(self, data: Array) -> None:
        self._program.unfold(
            unfolded=self.unfolded,
            data=data[self.rows],
            window=self._window,
            samples=self.layout.outer,
            channels=self._channels,
        )

    def fold(self, data: Array) -> None:
        self._program.fold(
            data=data[self.rows],
            unfolded=self.unfolded,
            window=self._window,
            samples=self.layout.outer,
            channels=self._channels,
        )

    def load_product(self, output: Array) -> None:
        samples, filters, steps = self.layout
        self._program.exchange_axes(
            output=self.product,
            data=output[self.rows],
            layout=Layout(filters, samples, steps),
            activation=Activation.IDENTITY,
        )


class Convolutions(Launches):
    def _parts(self, sizes: ConvolutionSizes, dtype: DType) -> Iterator[_Part]:
        y, x = sizes.window
        height = max(sizes.channels * y.kernel * x.kernel, sizes.filters)
        step = max(MOST_UNFOLDED // (sizes.groups * height * y.steps * x.steps), 1)
        for start in range(0, sizes.samples, step):
            yield _Part(self, sizes, slice(start, min(start + step, sizes.samples)), dtype)

    def convolve(
        self,
        *,
        output: Array,
        data: Array,
        weight: Array,
        scale: Array | None = None,
        shift: Array | None = None,
        added: Array | None = None,
        sizes: ConvolutionSizes,
        activation: Activation,
    ) -> None:
        for part in self._parts(sizes, data.dtype):
            part.unfold(data)
            self.multiply(part.product, weight.reshape(part.weight_shape), part.unfolded)
            self.exchange_axes(
                output=output[part.rows],
                data=part.product,
                scale=scale,
                shift=shift,
                added=None if added is None else added[part.rows],
                layout=part.layout,
                activation=activation,
            )

    def convolve_backward_data(
        self, *, result: Array, gradient: Array, weight: Array, sizes: ConvolutionSizes
    ) -> None:
        for part in self._parts(sizes, result.dtype):
            part.load_product(gradient)
            self.multiply(part.unfolded, swap_last(weight.reshape(part.weight_shape)), part.product)
            part.fold(result)

    def convolve_backward_weight(
        self, *, result: Array, gradient: Array, data: Array, sizes: ConvolutionSizes
    ) -> None:
        for part in self._parts(sizes, result.dtype):
            part.load_product(gradient)
            part.unfold(data)
            if part.rows.start:
                term = self.scratch("term", part.weight_shape, result.dtype)
                self.multiply(term, part.product, swap_last(part.unfolded))
                self.add_sum(result, [result, term])
            else:
                self.multiply(
                    result.reshape(part.weight_shape), part.product, swap_last(part.unfolded)
                )
