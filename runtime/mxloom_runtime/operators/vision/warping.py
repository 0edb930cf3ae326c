"""Operators that sample images at fractional positions."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from mxloom_runtime.backends.numpy.summation import matmul, summed
from mxloom_runtime.core.arrays import Array, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    is_indivisible,
)
from mxloom_runtime.operators.inference import FloatsOnly, expect, replaced, require_rank
from mxloom_runtime.operators.nn.convolution import Convolution
from mxloom_runtime.operators.nn.windows import Window
from mxloom_runtime.operators.pullback import Differentiable, Result, summed_at

_SampledBack = Callable[[Array], tuple[Array, Array, Array]]


def _sampled(images: Array, y: Array, x: Array) -> tuple[Array, _SampledBack]:
    """Interpolate (sample, channel, row, column) at (sample, point), with zeros all around."""
    batch, channels, height, width = images.shape
    planes = np.arange(0, images.size, height * width, like=images).reshape(batch, channels, 1)
    y, x = np.nan_to_num(y).clip(-2, height + 1), np.nan_to_num(x).clip(-2, width + 1)
    corners = []
    for down, right in itertools.product((0, 1), repeat=2):
        row, column = np.floor(y) + down, np.floor(x) + right
        inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        pixel = inside * (row.astype(np.int64) * width + column.astype(np.int64))
        shares = inside * (1 - np.abs(y - row)), inside * (1 - np.abs(x - column))
        corners.append((pixel[:, None], *shares, 2 * down - 1, 2 * right - 1))

    def back(grad: Array) -> tuple[Array, Array, Array]:
        grad = grad.reshape(batch, channels, -1)
        images_grad, y_grad, x_grad = (
            np.zeros(shape, like=grad) for shape in (images.size, y.shape, x.shape)
        )
        for pixel, tall, wide, down, right in corners:
            images_grad += summed_at(planes + pixel, grad * (tall * wide)[:, None], images.size)
            pull = summed(grad * images.take(planes + pixel), 1)
            y_grad += pull * wide * down
            x_grad += pull * tall * right
        return images_grad, y_grad, x_grad

    terms = (images.take(planes + pixel) * (a * b)[:, None] for pixel, a, b, _, _ in corners)
    return as_array(sum(terms)), back


class BilinearSampler(FloatsOnly, Differentiable):
    hidden_outputs = 1

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data, grid = shapes
        require_rank(data, "data", 4)
        if len(grid) != 4 or grid[:2] != (data[0], 2):
            raise MXNetError("grid needs two channels for each sample, but has shape ", grid)
        return [data[:2] + grid[2:]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, grid = inputs
        tall, wide = ((size - 1) / 2 for size in data.shape[2:])
        x, y = grid.reshape(len(grid), 2, -1).swapaxes(0, 1)
        output, back = _sampled(data, (y + 1) * tall, (x + 1) * wide)

        def pullback(grad: Array) -> list[Array]:
            data_grad, y_grad, x_grad = back(grad)
            return [data_grad, np.stack([x_grad * wide, y_grad * tall], 1)]

        return [output.reshape(data.shape[:2] + grid.shape[2:])], pullback


class GridGenerator(FloatsOnly, Differentiable):
    hidden_outputs = 1

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), sizes = shapes, self.settings["target_shape"]
        if self.settings["transform_type"] == "warp":
            if len(data) != 4 or data[1] != 2:
                raise MXNetError("a flow needs two channels, but has shape ", data)
            return shapes
        if data[1:] != (6,):
            raise MXNetError("an affine map needs 6 numbers for each sample, but got ", data)
        if len(sizes) != 2 or min(sizes) < 2:
            raise MXNetError("target_shape needs two sizes of at least 2, but it is ", sizes)
        return [(data[0], 2, *sizes)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,) = inputs
        (shape,) = self.output_shapes(data.shape)
        pixels = np.indices(shape[2:], data.dtype)[::-1]
        half = pixels[:, -1:, -1:] / 2
        if self.settings["transform_type"] == "warp":
            return [(data + pixels) / half - 1], lambda grad: [grad / half]
        points = np.vstack([pixels / half - 1, np.ones_like(pixels[:1])]).reshape(3, -1)
        output = (data.reshape(-1, 3) @ points).reshape(shape)
        return [output], lambda grad: [matmul(grad.reshape(-1, points.shape[1]), points.T)]


class SpatialTransformer(FloatsOnly, Differentiable):
    hidden_outputs = 2

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (grid,) = GridGenerator(self.settings).output_shapes(shapes[1])
        return BilinearSampler({}).output_shapes(shapes[0], grid)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (grid,), grid_back = GridGenerator(self.settings).evaluate(inputs[1:], call)
        outputs, sampler_back = BilinearSampler({}).evaluate([inputs[0], grid], call)

        def pullback(grad: Array) -> list[Array | None]:
            data_grad, grid_grad = sampler_back(grad)
            return [data_grad, *grid_back(grid_grad)]

        return outputs, pullback


class DeformableConvolution(FloatsOnly, Differentiable):
    modulated = False

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if len(self.settings["kernel"]) != 2:
            raise MXNetError("kernel needs 2 entries, but it is ", self.settings["kernel"])
        if self.settings["layout"] not in (None, "NCHW"):
            raise MXNetError(f"the layout {self.settings['layout']} is not supported")
        first = 2 + self.modulated
        plain = [inputs[0], *inputs[first:]]
        Convolution(self.settings).infer_shapes(plain, outputs)
        inputs[0], inputs[first:] = plain[0], plain[1:]
        groups, data, output = self.settings["num_deformable_group"], inputs[0], outputs[0]
        if data and output:
            if is_indivisible(data[1], groups):
                raise MXNetError(
                    f"num_deformable_group {groups} does not divide the channels of ", data
                )
            taps = groups * math.prod(self.settings["kernel"])
            expect(inputs, 1, replaced(output, 1, 2 * taps), "offset")
            if self.modulated:
                expect(inputs, 2, replaced(output, 1, taps), "mask")

    def _places(self, offset: Array, count: int) -> tuple[Array, Array]:
        """The row and the column of each tap at each step, for `count` images."""
        window = Window.of(self.settings)
        taps, steps = np.indices(window.kernel), np.indices(offset.shape[2:])
        moves = offset.reshape(count, taps[0].size, 2, -1)
        y, x = (
            moves[:, :, axis]
            + (taps[axis].reshape(-1, 1) * window.dilate[axis] - window.pad[axis]).astype(
                offset.dtype
            )
            + (steps[axis].ravel() * window.stride[axis]).astype(offset.dtype)
            for axis in (0, 1)
        )
        return y.reshape(count, -1), x.reshape(count, -1)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data, offset), (weight, *bias) = inputs[:2], inputs[2 + self.modulated :]
        count, groups = (
            len(data) * self.settings["num_deformable_group"],
            self.settings["num_group"],
        )
        (height, width), steps = data.shape[2:], math.prod(offset.shape[2:])
        y, x = self._places(offset, count)
        if self.modulated:
            mask, free = inputs[2].reshape(count, 1, -1), (True, True)
        else:
            # Here the last row and column continue for one pixel, and the first ones not at all.
            mask = ((y >= 0) & (y < height) & (x >= 0) & (x < width))[:, None]
            free = y < height - 1, x < width - 1
            y, x = np.minimum(y, height - 1), np.minimum(x, width - 1)
        values, back = _sampled(data.reshape(count, -1, height, width), y, x)
        columns = (values * mask).reshape(len(data), groups, -1, steps)
        filters = weight.reshape(groups, len(weight) // groups, -1)
        output = matmul(filters, columns).reshape(len(data), -1, *offset.shape[2:])

        def pullback(grad: Array) -> list[Array]:
            grouped = grad.reshape(len(data), groups, -1, steps)
            spread = matmul(swap_last(filters), grouped).reshape(values.shape)
            data_grad, *moves = back(spread * mask)
            pairs = [(m * f).reshape(-1, steps) for m, f in zip(moves, free, strict=True)]
            return [
                data_grad,
                np.stack(pairs, 1),
                *([summed(spread * values, 1)] if self.modulated else []),
                summed(matmul(grouped, swap_last(columns)), 0),
                summed(grad, (0, 2, 3)),
            ]

        return [output + bias[0][:, None, None] if bias else output], pullback


class ModulatedDeformableConvolution(DeformableConvolution):
    modulated = True
