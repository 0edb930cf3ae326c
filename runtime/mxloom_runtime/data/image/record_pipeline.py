"""The way from a record to its place in a batch. Images keep OpenCV's order, blue first."""

from __future__ import annotations

from types import SimpleNamespace

import numpy as np
from numpy.random import Generator

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.image.sources import RecordedImages
from mxloom_runtime.formats import images
from mxloom_runtime.operators.vision import pixels

_DECODING = {1: images.GRAY, 3: images.COLOR, 4: images.UNCHANGED}
_RED_FIRST = {1: [0], 3: [2, 1, 0], 4: [2, 1, 0, 3]}


def between(random: Generator, low: float, high: float) -> float:
    return low + (high - low) * random.random()


def with_shifted_hls(image: Array, shifts: list[int]) -> Array:
    """Adds to the hue, which goes up to 180, and to the lightness and the saturation."""
    if image.shape[2:] != (3,):
        return image
    cv2 = images.opencv()
    hls = (cv2.cvtColor(image, cv2.COLOR_BGR2HLS) + np.array(shifts)).clip(0, [180, 255, 255])
    result: Array = cv2.cvtColor(hls.astype(np.uint8), cv2.COLOR_HLS2BGR)
    return result


class Pipeline:
    label_shape: Shape

    def __init__(self, given: SimpleNamespace, records: RecordedImages) -> None:
        self.given = given
        self.channels, self.height, self.width = given.data_shape
        names = "rgba"[: self.channels]
        self.mean: Array = np.array([getattr(given, f"mean_{c}") for c in names], np.float32)
        self._std = [getattr(given, f"std_{c}") or 1 for c in names]
        if given.inter_method not in (*range(5), pixels.BY_DIRECTION, pixels.AT_RANDOM):
            raise MXNetError(f"inter_method must be 0 to 4, 9 or 10, not {given.inter_method}")

    def augmented(self, image: Array, label: Array, random: Generator) -> tuple[Array, Array]:
        """An image of the batch's size, and the label as it goes into the batch."""
        raise NotImplementedError

    def tone(self, random: Generator) -> tuple[float, float]:
        """The contrast and the illumination that are applied once the mean is subtracted."""
        return 1, 0

    def method(self, image: Array, width: int, height: int, random: Generator) -> int:
        method = self.given.inter_method
        return pixels.interpolation(method, image.shape[:2], (height, width), random)

    def resized(self, image: Array, width: int, height: int, random: Generator) -> Array:
        if image.shape[:2] == (height, width):
            return image
        return pixels.resized(image, width, height, self.method(image, width, height, random))

    def with_shorter_side(self, image: Array, random: Generator) -> Array:
        if self.given.resize <= 0:
            return image
        size = pixels.with_shorter_side(image.shape[1], image.shape[0], self.given.resize)
        return self.resized(image, *size, random)

    def planes(self, encoded: bytes, label: Array, random: Generator) -> tuple[list[Array], Array]:
        image = images.decode(encoded, _DECODING[self.channels])
        if np.atleast_3d(image).shape[2] != self.channels or image.dtype != np.uint8:
            raise MXNetError(f"the image does not have {self.channels} channels of bytes")
        image, label = self.augmented(image, label, random)
        split = images.opencv().split(image)
        return [split[channel] for channel in _RED_FIRST[self.channels]], label

    def write(self, encoded: bytes, label: Array, out: Array, random: Generator) -> Array:
        """Fills one image of a batch, and returns its label."""
        planes, label = self.planes(encoded, label, random)
        contrast, illumination = self.tone(random)
        for plane, mean, std, target in zip(planes, self.mean, self._std, out, strict=True):
            factor, shift = (each * self.given.scale / std for each in (contrast, illumination))
            if out.dtype == np.uint8:
                target[...] = plane
            elif out.dtype == np.int8:
                target[...] = pixels.saturated(plane.astype(np.float32) - np.rint(mean), out.dtype)
            else:
                values = target if out.dtype == np.float32 else np.empty(target.shape, np.float32)
                np.subtract(plane, mean, values, dtype=np.float32)
                if factor != 1:
                    values *= factor
                if shift:
                    values += shift
                if values is not target:
                    target[...] = values
        return label
