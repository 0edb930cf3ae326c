"""Operators that lay out or compare the windows of images."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.summation import averaged
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly, common_shape, require_rank, require_sizes
from mxloom_runtime.operators.nn.convolution import from_columns, to_columns
from mxloom_runtime.operators.nn.windows import Window
from mxloom_runtime.operators.pullback import Differentiable, Result


def _unfolded(data: Array, window: Window) -> Array:
    steps = window.steps(data.shape[2:])
    columns = to_columns(data, window, steps, 1).reshape(-1, math.prod(steps), len(data))
    return np.moveaxis(columns, -1, 0)


def _folded(columns: Array, window: Window, shape: Shape) -> Array:
    return from_columns(np.moveaxis(columns, 0, -1), window, window.steps(shape[2:]), shape)


class Im2Col(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), window = shapes, Window.of(self.settings)
        require_rank(data, "data", len(window.kernel) + 2)
        return [(data[0], data[1] * math.prod(window.kernel), math.prod(window.steps(data[2:])))]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,), window = inputs, Window.of(self.settings)
        return [_unfolded(data, window)], lambda grad: [_folded(grad, window, data.shape)]


class Col2Im(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), sizes = shapes, self.settings["output_size"]
        require_rank(data, "data", 3)
        require_sizes(sizes, "output_size", 1)
        images = (data[0], data[1] // math.prod(Window.of(self.settings).kernel), *sizes)
        if Im2Col(self.settings).output_shapes(images)[0] != data:
            raise MXNetError("columns of shape ", data, " do not make images of sizes ", sizes)
        return [images]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        window, (shape,) = Window.of(self.settings), self.output_shapes(inputs[0].shape)
        return [_folded(inputs[0], window, shape)], lambda grad: [_unfolded(grad, window)]


class Correlation(FloatsOnly, Differentiable):
    hidden_outputs = 2

    def _window(self) -> Window:
        size, stride = self.settings["kernel_size"], self.settings["stride1"]
        if size % 2 == 0:
            raise MXNetError(f"kernel_size must be odd, but it is {size}")
        return Window((size, size), (stride, stride), (0, 0), (1, 1))

    def shifts(self) -> list[tuple[int, int]]:
        stride = self.settings["stride2"]
        reach = self.settings["max_displacement"] // stride * stride
        line = range(-reach, reach + 1, stride)
        return list(itertools.product(line, line))

    def _compared(self, sizes: Shape) -> Shape:
        """The sizes of the part of the padded images that stays inside under every shift."""
        growth = 2 * (self.settings["pad_size"] - self.settings["max_displacement"])
        if min(sizes) + growth < 1:
            raise MXNetError("max_displacement leaves nothing of images of sizes ", sizes)
        return tuple(size + growth for size in sizes)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data = common_shape(shapes) or ()
        require_rank(data, "data1", 4)
        return [(data[0], len(self.shifts()), *self._window().steps(self._compared(data[2:])))]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        pad, margin = self.settings["pad_size"], self.settings["max_displacement"]
        multiplies, window = self.settings["is_multiply"], self._window()
        first, second = (np.pad(a, [(0, 0), (0, 0), (pad, pad), (pad, pad)]) for a in inputs)
        height, width = self._compared(inputs[0].shape[2:])
        taps = list(window.taps(window.steps((height, width))))

        def part(y: int, x: int) -> Any:
            return np.s_[..., margin + y : margin + y + height, margin + x : margin + x + width]

        still, parts = first[part(0, 0)], list(itertools.starmap(part, self.shifts()))
        maps = np.stack(
            [
                averaged(still * second[p] if multiplies else abs(still - second[p]), 1)
                for p in parts
            ],
            1,
        )

        def pullback(grad: Array) -> list[Array]:
            spread, first_grad, second_grad = map(np.zeros_like, (maps, first, second))
            for tap in taps:
                spread[:, :, *tap] += grad / (len(taps) * first.shape[1])
            for share, moved in zip(spread.swapaxes(0, 1)[:, :, None], parts, strict=True):
                sign = np.where(still >= second[moved], 1, -1)
                first_grad[part(0, 0)] += share * (second[moved] if multiplies else sign)
                second_grad[moved] += share * (still if multiplies else -sign)
            inner = np.s_[..., pad : first.shape[2] - pad, pad : first.shape[3] - pad]
            return [first_grad[inner], second_grad[inner]]

        return [averaged(np.stack([maps[:, :, *tap] for tap in taps]), 0)], pullback
