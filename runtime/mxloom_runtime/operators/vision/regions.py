"""Pooling over regions, each of which is a row with a sample's number and a corner box."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly, require_rank
from mxloom_runtime.operators.pullback import Differentiable, Result, summed_at
from mxloom_runtime.operators.vision.resizing import averaging, interpolation


def rounded(values: Array) -> Array:
    return np.asarray(np.trunc(values + np.copysign(0.5, values, dtype=values.dtype)))


def _bins(start: Any, length: Any, count: int, size: int) -> tuple[Array, Array]:
    """The whole pixels that each of `count` equal parts of a range touches."""
    edges = np.arange(count + 1, dtype=np.result_type(length)) * (length / count) + start
    starts, stops = np.floor(edges[:-1]), np.ceil(edges[1:])
    return starts.clip(0, size).astype(np.int64), stops.clip(0, size).astype(np.int64)


def _touched(weights: Array) -> slice:
    pixels = np.flatnonzero(weights.any(0))
    return slice(pixels[0], pixels[-1] + 1) if pixels.size else slice(0)


class Regions(FloatsOnly, Differentiable):
    row_length = 5

    def pooled_shape(self, channels: int) -> Shape:
        sizes = self.settings["pooled_size"]
        if len(sizes) != 2 or min(sizes) < 1:
            raise MXNetError("pooled_size needs two sizes, but it is ", sizes)
        return (channels, *sizes)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data, rois = shapes
        require_rank(data, "data", 4)
        if rois[1:] != (self.row_length,):
            raise MXNetError(f"rois needs rows of {self.row_length} numbers, but has shape ", rois)
        return [(rois[0], *self.pooled_shape(data[1]))]

    def regions(self, data: Array, rois: Array) -> Iterator[tuple[int, int, Array]]:
        """Each row's number, sample and box. A negative sample marks a row that is padding."""
        if not (np.isfinite(rois).all() and rois[:, 0].max() < len(data)):
            raise MXNetError(f"rois must be finite, and name samples below {len(data)}")
        return ((row, int(roi[0]), roi[1:]) for row, roi in enumerate(rois) if roi[0] > -1)


class ROIPooling(Regions):
    hidden_outputs = 1

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, rois = inputs
        (shape,) = self.output_shapes(data.shape, rois.shape)
        places = np.arange(data.size).reshape(data.shape)
        sources, channels = np.full(shape, data.size), np.arange(shape[1])
        for row, sample, box in self.regions(data, rois):
            low, high = rounded(box * self.settings["spatial_scale"]).reshape(2, 2)[:, ::-1]
            cuts = []
            for axis, length in enumerate(np.maximum(high - low + 1, 1)):
                runs = np.array(_bins(0, length, shape[2 + axis], int(length) + 1)) + int(low[axis])
                cuts.append(list(map(slice, *runs.clip(0, data.shape[2 + axis]))))
            for (y, rows), (x, columns) in itertools.product(*map(enumerate, cuts)):
                window = np.s_[sample, :, rows, columns]
                if data[window].size:
                    best = data[window].reshape(len(channels), -1).argmax(1)
                    sources[row, :, y, x] = places[window].reshape(len(channels), -1)[
                        channels, best
                    ]
        output = np.append(data, data.dtype.type(0))[sources]
        return [output], lambda grad: [summed_at(sources, grad, data.size + 1)[:-1]]


class _WeightedRegions(Regions):
    """Each bin is a weighted sum, with separate weights for rows and columns."""

    def weights(self, low: Any, high: Any, bins: int, size: int) -> Array:
        raise NotImplementedError

    def channels(self, shape: Shape) -> Array | None:
        """The channel that each element of a region's output reads, unless it is its own."""
        raise NotImplementedError

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, rois = inputs
        output = np.zeros(self.output_shapes(data.shape, rois.shape)[0], data.dtype)
        bins, channels, parts = output.shape[2:], self.channels(output.shape[1:]), []
        chosen: Any = ... if channels is None else (channels, *np.indices(bins))
        for row, sample, box in self.regions(data, rois):
            rows = self.weights(box[1], box[3], bins[0], data.shape[2]).astype(data.dtype)
            columns = self.weights(box[0], box[2], bins[1], data.shape[3]).astype(data.dtype)
            down, across = _touched(rows), _touched(columns)
            window, rows, columns = (
                np.s_[sample, :, down, across],
                rows[:, down],
                columns[:, across],
            )
            output[row] = (rows @ data[window] @ columns.T)[chosen]
            parts.append((row, window, rows, columns))

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros_like(data)
            for row, window, rows, columns in parts:
                pooled = np.zeros((data.shape[1], *bins), data.dtype)
                pooled[chosen] = grad[row]
                result[window] += rows.T @ pooled @ columns
            return [result]

        return [output], pullback


class ROIAlign(_WeightedRegions):
    def pooled_shape(self, channels: int) -> Shape:
        sizes = super().pooled_shape(channels)[1:]
        groups = math.prod(sizes) if self.settings["position_sensitive"] else 1
        if channels % groups:
            raise MXNetError(f"{channels} channels cannot be shared among {groups} bins")
        return (channels // groups, *sizes)

    def channels(self, shape: Shape) -> Array | None:
        if not self.settings["position_sensitive"]:
            return None
        return np.arange(math.prod(shape)).reshape(shape)

    def weights(self, low: Any, high: Any, bins: int, size: int) -> Array:
        scale, aligned = self.settings["spatial_scale"], self.settings["aligned"]
        start, length = low * scale - aligned / 2, high * scale - low * scale
        length = length if aligned else max(length, 1)
        count = self.settings["sample_ratio"]
        count = count if count > 0 else max(math.ceil(length / bins), 0)
        shares = (np.arange(bins * count).reshape(bins, count) + 0.5) / max(bins * count, 1)
        places = start + shares * length
        inside = (places >= -1) & (places <= size)
        return np.asarray((interpolation(places, size) * inside[..., None]).sum(1) / max(count, 1))


class PSROIPooling(_WeightedRegions):
    def _groups(self) -> int:
        return int(self.settings["group_size"] or self.settings["pooled_size"])

    def pooled_shape(self, channels: int) -> Shape:
        depth, bins = self.settings["output_dim"], self.settings["pooled_size"]
        if channels != (wanted := depth * self._groups() ** 2):
            raise MXNetError(f"data needs {wanted} channels, but has {channels}")
        return (depth, bins, bins)

    def channels(self, shape: Shape) -> Array | None:
        (depth, y, x), groups = np.indices(shape), self._groups()
        return np.asarray(
            (depth * groups + y * groups // shape[1]) * groups + x * groups // shape[2]
        )

    def weights(self, low: Any, high: Any, bins: int, size: int) -> Array:
        scale = self.settings["spatial_scale"]
        start, end = rounded(low) * scale, (rounded(high) + 1) * scale
        return averaging(*_bins(start, np.maximum(end - start, 0.1), bins, size), size)
