"""ImageDetRecordIter's augmentation: resize, change the colours, mirror, pad, crop and fit."""

from __future__ import annotations

import math
from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from mxloom_runtime.abi import services
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.data.image import boxes
from mxloom_runtime.data.image.boxes import Region
from mxloom_runtime.data.image.record_pipeline import Pipeline, between, with_shifted_hls
from mxloom_runtime.data.image.sources import RecordedImages
from mxloom_runtime.operators.vision import pixels

_RANGES = ("scales", "aspect_ratios", "overlaps", "sample_coverages", "object_coverages")
_LEAST_PADDING = 1.05
_PREFIX = 4
"""A label in a batch begins with the image's channels, height and width, and its own length."""

Sampler = dict[str, tuple[float, float]]


class Detection(Pipeline):
    def __init__(self, given: SimpleNamespace, records: RecordedImages) -> None:
        super().__init__(given, records)
        longest = 0
        for position in range(len(records)):
            services.poll()
            length = np.size(records.read(position)[0])
            if 0 < given.label_width != length:
                cause = f"it has {length} labels, but label_width is {given.label_width}"
                raise MXNetError(f"{records.place(position)}: {cause}")
            longest = max(longest, length)
        if 0 < given.label_pad_width < longest:
            raise MXNetError(f"label_pad_width is too small for a label of {longest} numbers")
        self.label_shape = (_PREFIX + max(longest, given.label_pad_width),)
        self._samplers = [
            {
                name: (self._nth(f"min_crop_{name}", at), self._nth(f"max_crop_{name}", at))
                for name in _RANGES
            }
            for at in range(given.num_crop_sampler)
        ]
        self._trials = [int(self._nth("max_crop_trials", at)) for at in range(len(self._samplers))]

    def _nth(self, name: str, sampler: int) -> float:
        values = getattr(self.given, name)
        if len(values) not in (1, self.given.num_crop_sampler):
            raise MXNetError(f"{name} needs one entry, or one for each of num_crop_sampler")
        return float(values[sampler % len(values)])

    def augmented(self, image: Array, label: Array, random: Generator) -> tuple[Array, Array]:
        given, (header, objects) = self.given, boxes.split_label(label)
        image = self._recoloured(self.with_shorter_side(image, random), random)
        if random.random() < given.rand_mirror_prob:
            image, objects = image[:, ::-1], boxes.mirrored(objects)
        if random.random() < given.rand_pad_prob:
            image, objects = self._padded(image, objects, random)
        if random.random() < given.rand_crop_prob:
            image, objects = self._cropped(image, objects, random)
        rows, columns = image.shape[:2]
        scale = min(self.height / rows, self.width / columns)
        if given.resize_mode == "force":
            image = self.resized(image, self.width, self.height, random)
        elif given.resize_mode == "fit" or scale < 1:
            size = (max(int(scale * side), 1) for side in (columns, rows))
            image = self.resized(image, next(size), next(size), random)
        rows, columns = image.shape[:2]
        stored = np.concatenate([header, objects.ravel()])
        padded = np.full(self.label_shape, given.label_pad_value, np.float32)
        padded[: _PREFIX + len(stored)] = [self.channels, rows, columns, len(stored), *stored]
        if (rows, columns) != (self.height, self.width):
            image = pixels.padded(image, 0, self.height - rows, 0, self.width - columns, 0)
        return image, padded

    def _recoloured(self, image: Array, random: Generator) -> Array:
        def drawn(name: str) -> float:
            reach = getattr(self.given, f"max_random_{name}")
            happens = random.random() < getattr(self.given, f"random_{name}_prob")
            return between(random, -reach, reach) if happens else 0

        if any(shifts := [int(drawn(name)) for name in ("hue", "illumination", "saturation")]):
            image = with_shifted_hls(image, shifts)
        if contrast := drawn("contrast"):
            image = pixels.saturated(np.rint(image * np.float32(1 + contrast)), image.dtype)
        return image

    def _padded(self, image: Array, objects: Array, random: Generator) -> tuple[Array, Array]:
        if (scale := between(random, 1, self.given.max_pad_scale)) < _LEAST_PADDING:
            return image, objects
        rows, columns = image.shape[:2]
        down, across = int((scale - 1) * rows), int((scale - 1) * columns)
        top, left = int(random.integers(down + 1)), int(random.integers(across + 1))
        bottom, right = down - top, across - left
        region = -left / columns, -top / rows, 1 + right / columns, 1 + bottom / rows
        padded = pixels.padded(image, top, bottom, left, right, self.given.fill_value)
        return padded, boxes.seen_from(objects, region)

    def _cropped(self, image: Array, objects: Array, random: Generator) -> tuple[Array, Array]:
        rows, columns = image.shape[:2]
        for at in random.permutation(len(self._samplers)):
            for _ in range(self._trials[at]):
                width, height = _crop_size(self._samplers[at], columns, rows, random)
                x, y = (int(random.integers(n + 1)) for n in (columns - width, rows - height))
                region = x / columns, y / rows, (x + width) / columns, (y + height) / rows
                kept = self._kept(self._samplers[at], objects, region)
                if kept.any() or not len(objects):
                    part = image[y : y + height, x : x + width]
                    return part, boxes.seen_from(objects[kept], region)
        return image, objects

    def _kept(self, sampler: Sampler, objects: Array, region: Region) -> Array:
        """The objects that stay in a crop. None do unless one meets the sampler's ranges."""
        edges, shared = objects[:, boxes.EDGES], boxes.shared_areas(objects, region)
        own, crop = np.maximum(boxes.areas(edges), 1e-30), boxes.areas(np.array(region))
        measures = (shared / (own + crop - shared), shared / crop, shared / own)
        meets = np.ones(len(objects), bool)
        for name, values in zip(_RANGES[2:], measures, strict=True):
            meets &= (sampler[name][0] <= values) & (values.clip(max=1) <= sampler[name][1])
        centres = (edges[:, :2] + edges[:, 2:]) / 2
        stays: Array = ((region[:2] <= centres) & (centres < region[2:])).all(1)
        if self.given.crop_emit_mode == "overlap":
            stays = measures[2] > self.given.emit_overlap_thresh
        return stays & meets.any()


def _crop_size(sampler: Sampler, columns: int, rows: int, random: Generator) -> tuple[int, int]:
    scale = min(max(between(random, *sampler["scales"]), 1e-6), 1)
    lowest, highest = (ratio * rows / columns for ratio in sampler["aspect_ratios"])
    ratio = between(random, max(lowest, scale**2), min(highest, scale**-2))
    stretch = math.sqrt(max(ratio, 1e-12))
    width, height = int(columns * scale * stretch), int(rows * scale / stretch)
    return min(max(width, 1), columns), min(max(height, 1), rows)
