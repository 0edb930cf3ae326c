"""Operators that only move, repeat or pad the elements of one array."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import (
    replaced,
    require_rank,
    require_sizes,
    resolve_axes,
    resolve_axis,
)
from mxloom_runtime.operators.lowering import lowers
from mxloom_runtime.operators.pullback import Rearrangement
from mxloom_runtime.operators.resampling import MOST_TAPS, ResamplingLowering, Taps, copying


class Repeat(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), repeats = shapes, self.settings["repeats"]
        if self.settings["axis"] is None:
            return [(math.prod(data) * repeats,)]
        axis = resolve_axis(self.settings["axis"], len(data))
        return [replaced(data, axis, data[axis] * repeats)]

    def rearrange(self, data: Array, fill: float) -> Array:
        return as_array(data.repeat(self.settings["repeats"], self.settings["axis"]))


class Reverse(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        resolve_axes(self.settings["axis"], len(shapes[0]))
        return shapes

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.flip(data, self.settings["axis"])


class Pad(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), widths = shapes, self.settings["pad_width"]
        if len(widths) != 2 * len(data) or min(widths, default=0) < 0:
            raise MXNetError("pad_width needs two entries of 0 or more for each axis of ", data)
        widths = np.reshape(widths, (-1, 2))
        if self.settings["mode"] == "reflect" and np.any(widths.max(1) >= data):
            raise MXNetError("reflected padding must be narrower than the data, of shape ", data)
        return [tuple((widths.sum(1) + data).tolist())]

    def rearrange(self, data: Array, fill: float) -> Array:
        widths = np.reshape(self.settings["pad_width"], (-1, 2)).tolist()
        mode = self.settings["mode"]
        if mode == "constant":
            return np.pad(data, widths, constant_values=fill)
        return as_array(np.pad(data, widths, mode))


class DepthToSpace(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), block = shapes, self.settings["block_size"]
        require_rank(data, "data", 4)
        if data[1] % block**2:
            raise MXNetError("the channels of ", data, f" do not fill blocks of size {block}")
        return [(data[0], data[1] // block**2, data[2] * block, data[3] * block)]

    def rearrange(self, data: Array, fill: float) -> Array:
        block = self.settings["block_size"]
        parts = data.reshape(len(data), block, block, -1, *data.shape[2:])
        return parts.transpose(0, 3, 4, 1, 5, 2).reshape(self.output_shapes(data.shape)[0])


class SpaceToDepth(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), block = shapes, self.settings["block_size"]
        require_rank(data, "data", 4)
        if data[2] % block or data[3] % block:
            raise MXNetError(f"block_size {block} does not divide the spatial sizes of ", data)
        return [(data[0], data[1] * block**2, data[2] // block, data[3] // block)]

    def rearrange(self, data: Array, fill: float) -> Array:
        block, (shape,) = self.settings["block_size"], self.output_shapes(data.shape)
        parts = data.reshape(*data.shape[:2], shape[2], block, shape[3], block)
        return parts.transpose(0, 3, 5, 1, 2, 4).reshape(shape)


class Diag(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), offset = shapes, self.settings["k"]
        if len(data) == 1:
            return [(data[0] + abs(offset),) * 2]
        axes = resolve_axes((self.settings["axis1"], self.settings["axis2"]), len(data))
        length = min(data[axes[0]] + min(offset, 0), data[axes[1]] - max(offset, 0))
        if length < 1:
            raise MXNetError(f"the diagonal {offset} lies outside ", data)
        return [(*(size for axis, size in enumerate(data) if axis not in axes), length)]

    def rearrange(self, data: Array, fill: float) -> Array:
        offset = self.settings["k"]
        if data.ndim > 1:
            return as_array(data.diagonal(offset, self.settings["axis1"], self.settings["axis2"]))
        return np.where(np.diag(np.ones(len(data), bool), offset), np.diag(data, offset), fill)


class BroadcastAxis(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,), sizes = shapes, self.settings["size"]
        axes = resolve_axes(self.settings["axis"], len(data))
        require_sizes(sizes, "size", 1)
        if len(axes) != len(sizes) or any(data[axis] != 1 for axis in axes):
            raise MXNetError("needs one size for each axis, and a size of 1 there in ", data)
        stretched = dict(zip(axes, sizes, strict=True))
        return [tuple(stretched.get(axis, size) for axis, size in enumerate(data))]

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.broadcast_to(data, self.output_shapes(data.shape)[0]).copy()


@lowers(Repeat)
class _RepeatLowering(ResamplingLowering):
    def taps(self, axis: int, old: int, new: int) -> tuple[Taps, Taps]:
        return copying(np.arange(old).repeat(new // old), old)


@lowers(Pad)
class _PadLowering(ResamplingLowering):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        is_narrow = max(self.settings["pad_width"], default=0) < MOST_TAPS
        return is_narrow and not self.settings["constant_value"] and super().accepts(shapes, output)

    def taps(self, axis: int, old: int, new: int) -> tuple[Taps, Taps]:
        widths = self.settings["pad_width"][2 * axis : 2 * axis + 2]
        return copying(np.pad(np.arange(1, old + 1), widths, self.settings["mode"]) - 1, old)
