"""ImageRecordIter's augmentation: resize, warp, pad, crop, change the colours, and mirror."""

from __future__ import annotations

import math
from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.data.image.record_pipeline import Pipeline, between, with_shifted_hls
from mxloom_runtime.data.image.sources import RecordedImages
from mxloom_runtime.formats.images import opencv
from mxloom_runtime.operators.vision import pixels

_CROP_ATTEMPTS = 10
_JITTERS = {
    "brightness": pixels.with_brightness,
    "contrast": pixels.with_contrast,
    "saturation": pixels.with_saturation,
}


class Classification(Pipeline):
    def __init__(self, given: SimpleNamespace, records: RecordedImages) -> None:
        super().__init__(given, records)
        self.label_shape = (given.label_width,) if given.label_width > 1 else ()
        lowest, highest = given.min_aspect_ratio, given.max_aspect_ratio
        self._ratios = (1 - highest, 1 + highest) if lowest is None else (lowest, highest)
        self._scales = given.min_random_scale, given.max_random_scale
        self._areas = given.min_random_area, given.max_random_area
        self._crop_sizes = given.min_crop_size, given.max_crop_size
        if given.random_resized_crop and (
            given.rand_crop or self._scales != (1, 1) or self._crop_sizes != (-1, -1)
        ):
            raise MXNetError("random_resized_crop excludes rand_crop, random scales and crop sizes")
        if self._crop_sizes != (-1, -1) and not 0 < given.min_crop_size <= given.max_crop_size:
            raise MXNetError(f"the crop sizes {self._crop_sizes} are no range of sizes")
        self._stretches = (1, 1) if given.random_resized_crop else self._ratios
        self._warps = (
            max(given.max_rotate_angle, given.max_shear_ratio, given.rotate, given.min_img_size) > 0
            or (*self._scales, *self._stretches) != (1, 1, 1, 1)
            or given.max_img_size < 1e10
        )

    def tone(self, random: Generator) -> tuple[float, float]:
        contrast, light = self.given.max_random_contrast, self.given.max_random_illumination
        return 1 + between(random, -contrast, contrast), between(random, -light, light)

    def augmented(self, image: Array, label: Array, random: Generator) -> tuple[Array, Array]:
        given = self.given
        if label.size != given.label_width:
            raise MXNetError(f"it has {label.size} labels, but label_width is {given.label_width}")
        image = self.with_shorter_side(image, random)
        if self._warps:
            image = self._warped(image, random)
        if (pad := given.pad) > 0:
            image = pixels.padded(image, pad, pad, pad, pad, given.fill_value)
        image = self._recoloured(self._cropped(image, random), random)
        if given.mirror or (given.rand_mirror and random.random() < 0.5):
            image = opencv().flip(image, 1)
        return image, label.reshape(self.label_shape)

    def _warped(self, image: Array, random: Generator) -> Array:
        given, size = self.given, np.array(image.shape[1::-1])
        shear = between(random, -given.max_shear_ratio, given.max_shear_ratio)
        drawn = random.integers(-given.max_rotate_angle, given.max_rotate_angle + 1)
        angle = math.radians(given.rotate if given.rotate > 0 else drawn)
        scale, ratio = between(random, *self._scales), between(random, *self._stretches)
        across = 2 * scale / max(1 + ratio, 1e-6)
        cos, sin, down = math.cos(angle), math.sin(angle), ratio * across
        linear = np.array([[across, shear * down], [0, down]]) @ np.array([[cos, sin], [-sin, cos]])
        new_size = np.maximum(np.minimum(scale * size, given.max_img_size), given.min_img_size)
        width, height = map(int, new_size)
        pixels.require_size(width, height)
        result: Array = opencv().warpAffine(
            image,
            np.column_stack([linear, (new_size - linear @ size) / 2]),
            (width, height),
            flags=self.method(image, width, height, random),
            borderValue=(given.fill_value,) * 4,
        )
        return result

    def _cut(self, image: Array, width: int, height: int, random: Generator | None) -> Array:
        """At a random place, or without a generator in the middle."""
        spare = image.shape[0] - height, image.shape[1] - width
        top, left = (random.integers(each + 1) if random else each // 2 for each in spare)
        return image[top : top + height, left : left + width]

    def _cropped(self, image: Array, random: Generator) -> Array:
        rows, columns = image.shape[:2]
        placing = random if self.given.rand_crop else None
        if self.given.random_resized_crop and (*self._areas, *self._ratios) != (1, 1, 1, 1):
            for _ in range(_CROP_ATTEMPTS):
                area = rows * columns * between(random, *self._areas)
                ratio = max(between(random, *self._ratios), 1e-6)
                sides = [round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))]
                width, height = sides[::-1] if random.random() < 0.5 else sides
                if 0 < width <= columns and 0 < height <= rows:
                    part = self._cut(image, width, height, random)
                    return self.resized(part, self.width, self.height, random)
        elif self._crop_sizes != (-1, -1):
            smallest, largest = self._crop_sizes
            if min(rows, columns) < largest:
                raise MXNetError(f"{columns} x {rows} pixels are too few for max_crop_size")
            side = int(random.integers(smallest, largest + 1))
            part = self._cut(image, side, side, placing)
            return self.resized(part, self.width, self.height, random)
        if rows < self.height:
            image = self.resized(image, self.height * columns // rows, self.height, random)
            rows, columns = image.shape[:2]
        if columns < self.width:
            image = self.resized(image, self.width, self.width * rows // columns, random)
        return self._cut(image, self.width, self.height, placing)

    def _recoloured(self, image: Array, random: Generator) -> Array:
        given = self.given
        if self.channels != 3:
            return image
        names = [name for name in _JITTERS if getattr(given, name) > 0]
        for name in random.permutation(names) if names else ():
            factor = 1 + between(random, -getattr(given, name), getattr(given, name))
            image = _as_bytes(_JITTERS[name](image[..., ::-1], factor))
        if any(reaches := (given.random_h, given.random_l, given.random_s)):
            image = with_shifted_hls(image, [int(between(random, -r, r)) for r in reaches])
        if given.pca_noise > 0:
            weights = random.standard_normal(3) * given.pca_noise
            image = _as_bytes(pixels.with_lighting(image[..., ::-1], weights))
        return image


def _as_bytes(red_first: Array) -> Array:
    return pixels.saturated(np.rint(red_first[..., ::-1]), np.dtype(np.uint8))
