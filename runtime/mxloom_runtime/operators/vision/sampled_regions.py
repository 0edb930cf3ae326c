"""Pooling over regions whose sample points form no upright grid."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.pullback import Result
from mxloom_runtime.operators.vision.regions import Regions, rounded

_MOST_POINTS = 1 << 24


class _Points:
    """Bilinear samples of one image. The channels, rows, columns and weights broadcast together."""

    def __init__(self, image: Array, channel: Array, y: Array, x: Array, weight: Array) -> None:
        self._image, self._channel, self._weight = image, channel, weight
        self._rows, self._columns = self._sides(y, image.shape[1]), self._sides(x, image.shape[2])

    @staticmethod
    def _sides(place: Array, size: int) -> list[tuple[Array, Array, int]]:
        """The pixel on each side, its share, and the derivative of that share."""
        place = place.clip(0, size - 1)
        low, high = np.floor(place).astype(np.int64), np.ceil(place).astype(np.int64)
        return [(low, 1 - (place - low), -1), (high, place - low, 1)]

    def _corners(self) -> list[tuple[tuple[Array, ...], Array, Array, Array]]:
        return [
            ((self._channel, row, column), down * across, dy * across, down * dx)
            for row, down, dy in self._rows
            for column, across, dx in self._columns
        ]

    def sums(self, factor: int = 0) -> Array:
        """Over the last two axes: the values (0), or their derivatives by y (1) or by x (2)."""
        terms = (self._image[place] * shares[factor] for place, *shares in self._corners())
        return np.asarray((sum(terms) * self._weight).sum((-2, -1)))

    def scatter(self, grad: Array, into: Array) -> None:
        for place, share, *_ in self._corners():
            np.add.at(into, place, grad[..., None, None] * share * self._weight)


class RotatedROIAlign(Regions):
    row_length = 6

    def _points(self, image: Array, box: Array) -> _Points:
        x, y, width, height = box[:4].astype(np.float64) * self.settings["spatial_scale"]
        sides, offsets = [max(height, 1), max(width, 1)], []
        bins, ratio = self.settings["pooled_size"], self.settings["sampling_ratio"]
        counts = [
            ratio if ratio > 0 else math.ceil(s / n) for s, n in zip(sides, bins, strict=True)
        ]
        if math.prod([*bins, *counts]) > _MOST_POINTS:
            raise MXNetError(f"a region may have at most {_MOST_POINTS} sample points")
        for side, number, count in zip(sides, bins, counts, strict=True):
            shares = (np.arange(number * count).reshape(number, count) + 0.5) / (number * count)
            offsets.append((shares - 0.5) * side)
        down, across = offsets[0][:, None, :, None], offsets[1][:, None, :]
        sine, cosine = math.sin(math.radians(box[4])), math.cos(math.radians(box[4]))
        y, x = y + down * cosine - across * sine, x + across * cosine + down * sine
        inside = (y >= -1) & (y <= image.shape[1]) & (x >= -1) & (x <= image.shape[2])
        channels = np.arange(len(image)).reshape(-1, 1, 1, 1, 1)
        return _Points(image, channels, y, x, inside / math.prod(counts))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, rois = inputs
        output = np.zeros(self.output_shapes(data.shape, rois.shape)[0], data.dtype)
        for row, sample, box in self.regions(data, rois):
            output[row] = self._points(data[sample], box).sums()

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros_like(data)
            for row, sample, box in self.regions(data, rois):
                self._points(data[sample], box).scatter(grad[row], result[sample])
            return [result]

        return [output], pullback


class DeformablePSROIPooling(Regions):
    hidden_outputs = 1

    def pooled_shape(self, channels: int) -> Shape:
        depth, bins = self.settings["output_dim"], self.settings["pooled_size"]
        if channels != (wanted := depth * self.settings["group_size"] ** 2):
            raise MXNetError(f"data needs {wanted} channels, but has {channels}")
        return (depth, bins, bins)

    def _parts(self) -> int:
        return int(self.settings["part_size"] or self.settings["pooled_size"])

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (output,) = super().output_shapes(*shapes[:2])
        for trans in shapes[2:]:
            fits = len(trans) == 4 and (trans[0], *trans[2:]) == (output[0], *[self._parts()] * 2)
            if not fits or trans[1] % 2 or output[1] % (trans[1] // 2):
                raise MXNetError(
                    "trans needs an x and a y for each region, class and part, but has shape ",
                    trans,
                )
        return [output]

    def _shifts(self, classes: int) -> list[tuple[Array, ...]]:
        """Where a region's offsets have the y, and the x, of each element of its output."""
        depth, bins = self.settings["output_dim"], self.settings["pooled_size"]
        channel, y, x = np.indices((depth, bins, bins))
        parts = (y * self._parts() // bins, x * self._parts() // bins)
        return [(2 * (channel // (depth // classes)) + side, *parts) for side in (1, 0)]

    def _points(self, image: Array, box: Array, trans: Array) -> tuple[_Points, Array]:
        """Also the pixels by which an offset of 1 moves a bin down, and across."""
        given = self.settings
        bins, groups, count = given["pooled_size"], given["group_size"], given["sample_per_part"]
        low, high = (rounded(box).reshape(2, 2)[:, ::-1] + np.array([[0], [1]], box.dtype)) * given[
            "spatial_scale"
        ] - 0.5
        sides = np.maximum(high - low, 0.1)
        depth, *cells = np.indices((given["output_dim"], bins, bins))
        reach, within = sides * given["trans_std"], np.indices((count, count)) / count
        y, x = (
            (start + trans[shift] * moves)[..., None, None]
            + (cell[..., None, None] + part) * side / bins
            for start, shift, moves, cell, part, side in zip(
                low, self._shifts(len(trans) // 2), reach, cells, within, sides, strict=True
            )
        )
        inside = (
            (y >= -0.5) & (y <= image.shape[1] - 0.5) & (x >= -0.5) & (x <= image.shape[2] - 0.5)
        )
        weight = inside / np.maximum(inside.sum((-2, -1), keepdims=True), 1)
        channel = (depth * groups + cells[0] * groups // bins) * groups + cells[1] * groups // bins
        return _Points(image, channel[..., None, None], y, x, weight), reach

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, rois, *offsets = inputs
        trans = offsets[0] if offsets else np.zeros((len(rois), 2, self._parts(), self._parts()))
        if not np.isfinite(trans).all():
            raise MXNetError("trans must be finite")
        output = np.zeros(self.output_shapes(data.shape, rois.shape)[0], data.dtype)
        for row, sample, box in self.regions(data, rois):
            output[row] = self._points(data[sample], box, trans[row])[0].sums()

        def pullback(grad: Array) -> list[Array | None]:
            by_data, by_trans = np.zeros_like(data), np.zeros_like(trans)
            for row, sample, box in self.regions(data, rois):
                points, reach = self._points(data[sample], box, trans[row])
                points.scatter(grad[row], by_data[sample])
                for axis, shift in enumerate(self._shifts(trans.shape[1] // 2)):
                    np.add.at(by_trans[row], shift, grad[row] * points.sums(1 + axis) * reach[axis])
            return [by_data, None, by_trans]

        return [output], pullback
