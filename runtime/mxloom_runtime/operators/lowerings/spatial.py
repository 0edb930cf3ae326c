"""Convolution, pooling and batch normalization."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.cpu.program import Commands
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.lowering import Lowering, Site
from mxloom_runtime.operators.nn import convolution
from mxloom_runtime.operators.nn.windows import Window

_UNIT_AXIS = (1, 1, 1, 1, 0, 1)
_LARGEST_SETTING = 2**16
_DEEPEST_CONVOLUTION, _LARGEST_AVERAGE = 2**16, 2**10
"""The kernels add in float32, which is accurate for this many terms. NumPy takes the rest."""


def _is_modest(window: Window) -> bool:
    """Beyond this, the kernels need much scratch memory, and at last their positions overflow."""
    return max(*window.stride, *window.pad, *window.dilate) <= _LARGEST_SETTING


def _axes(window: Window, data: Shape, output: Shape) -> list[int]:
    """The kernels have two axes, so data with one gets another of length 1."""
    numbers = (data[2:], output[2:], window.kernel, window.stride, window.pad, window.dilate)
    axes = [_UNIT_AXIS, *zip(*numbers, strict=True)][-2:]
    return [number for axis in axes for number in axis]


class Convolution(Lowering):
    activates = True

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        assert isinstance(self.kernel, convolution.Convolution)
        is_usual = len(output) in (3, 4) and not self.kernel.channels_last
        is_shallow = max(math.prod(shapes[1][1:]), shapes[1][0]) <= _DEEPEST_CONVOLUTION
        return is_usual and is_shallow and _is_modest(Window.of(self.settings))

    def _sizes(self, site: Site) -> list[int]:
        data, weight = site.inputs[:2]
        groups = self.settings["num_group"]
        axes = _axes(Window.of(self.settings), data.shape, site.output.shape)
        return [*axes, len(data), groups, weight.shape[1], len(weight) // groups]

    def forward(
        self,
        program: Commands,
        site: Site,
        folded: tuple[Array, Array] | None = None,
        added: Array | None = None,
    ) -> None:
        """`folded` is a scale and a shift for each filter, which take the place of the bias."""
        data, weight, *bias = site.inputs
        scale, shift = folded or (None, bias[0] if bias else None)
        arrays = (site.output, data, weight, scale, shift, added)
        program.add("convolve", arrays, (*self._sizes(site), site.activation))

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        data, weight = site.inputs[:2]
        if results[2:] and results[2] is not None:
            layout = (*gradient.shape[:2], math.prod(gradient.shape[2:]))
            program.add("sum_channels", (results[2], gradient), layout)
        if results[1] is not None:
            program.add("convolve_backward_weight", (results[1], gradient, data), self._sizes(site))
        if results[0] is not None:
            program.add("convolve_backward_data", (results[0], gradient, weight), self._sizes(site))


class Pooling(Lowering):
    def _window(self, data: Shape) -> Window:
        if not self.settings["global_pool"]:
            return Window.of(self.settings)
        return Window.of({"kernel": data[2:]})

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        kind = self.settings["pool_type"]
        if len(output) not in (3, 4) or (self.settings["layout"] or "").endswith("C"):
            return False
        window, sizes = self._window(shapes[0]), shapes[0][2:]
        stays_inside = window.padded_sizes(sizes, output[2:]) == sizes
        is_accurate = window.kernel == sizes or math.prod(window.kernel) <= _LARGEST_AVERAGE
        averages = kind == "avg" and stays_inside and is_accurate
        return _is_modest(window) and (kind == "max" or averages)

    def _sizes(self, site: Site) -> list[int]:
        shape = site.inputs[0].shape
        axes = _axes(self._window(shape), shape, site.output.shape)
        return [*axes, shape[0] * shape[1], self.settings["pool_type"] == "avg"]

    def forward(self, program: Commands, site: Site) -> None:
        (data,), output = site.inputs, site.output
        if (
            self.settings["pool_type"] == "avg"
            and self._window(data.shape).kernel == data.shape[2:]
        ):
            program.add("average_rows", (output, data), (1, output.size, data.size // output.size))
        else:
            program.add("pool", (output, data), self._sizes(site))

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        program.add(
            "pool_backward", (*results, gradient, *site.inputs, site.output), self._sizes(site)
        )


class BatchNorm(Lowering):
    activates = True
    typed_inputs = slice(1)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        # The vectors run along the axes after the channel's.
        return self._layout(output)[2] > 1

    def has_gradient(self, position: int) -> bool:
        return position < 3

    def _layout(self, shape: Shape) -> Shape:
        axis = self.settings["axis"] % len(shape)
        return math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :])

    def _uses_batch(self, site: Site) -> bool:
        return site.training and not self.settings["use_global_stats"]

    def fold(
        self,
        program: Commands,
        parameters: Sequence[Array],
        bias: Array | None = None,
        *,
        is_inverse: bool = False,
    ) -> tuple[Array, Array, Array]:
        """Its scale and shift for data that lacks this bias, and the inverse deviation.

        With `is_inverse`, the last parameter is that already, and not the variance.
        """
        gamma, beta, mean, spread = parameters
        scale, shift, room = np.empty((3, len(mean)), mean.dtype, like=mean)
        inverse, variance = (spread, None) if is_inverse else (room, spread)
        used_gamma = None if self.settings["fix_gamma"] else gamma
        arrays = (scale, shift, inverse, mean, variance, used_gamma, beta, bias)
        program.add("fold_normalization", arrays, (len(mean),), (self.settings["eps"],))
        return scale, shift, inverse

    def forward(self, program: Commands, site: Site) -> None:
        data, gamma, beta, moving_mean, spread = site.inputs
        layout, mean = self._layout(data.shape), np.empty_like(moving_mean)
        if self._uses_batch(site):
            spread, moving_variance = np.empty_like(spread), spread
            arrays = (mean, spread, data, moving_mean, moving_variance)
            reals = (self.settings["momentum"], self.settings["eps"])
            program.add("batch_statistics", arrays, layout, reals)
        else:
            program.add_copies(moving_mean, [mean])
        scale, _, inverse = self.fold(
            program, (gamma, beta, mean, spread), is_inverse=self._uses_batch(site)
        )
        site.saved = mean, inverse, scale
        program.add(
            "scale_channels", (site.output, data, mean, scale, beta), (*layout, site.activation)
        )

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        arrays = (*results[:3], gradient, site.inputs[0], *site.saved)
        flags = (self._uses_batch(site), self.settings["fix_gamma"])
        program.add("batch_norm_backward", arrays, (*self._layout(gradient.shape), *flags))
