"""Augmenters that move the boxes of an image's objects along with its pixels."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError, PreconditionError, UnimplementedError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.image import augmenters, boxes
from mxloom_runtime.data.image.augmenters import Augmenter, Described
from mxloom_runtime.data.image.functions import like, pair, pixels_of, size_of, uniform, up_to
from mxloom_runtime.operators.vision import pixels

Labelled = tuple[NDArray, Array]


class DetAugmenter(Described):
    def apply(self, src: NDArray, label: Array) -> Labelled:
        raise UnimplementedError(f"{type(self).__name__} does not say what it does to an image")


class DetBorrowAug(DetAugmenter):
    def __init__(self, augmenter: Augmenter) -> None:
        super().__init__({})
        self._augmenter = augmenter

    def dumps(self) -> Any:
        return [type(self).__name__.lower(), self._augmenter.dumps()]

    def apply(self, src: NDArray, label: Array) -> Labelled:
        return self._augmenter.apply(src), label


class DetRandomSelectAug(DetAugmenter):
    def __init__(self, aug_list: Sequence[DetAugmenter], skip_prob: float) -> None:
        super().__init__({"skip_prob": skip_prob})
        self._choices = list(aug_list)

    def dumps(self) -> Any:
        return [type(self).__name__.lower(), [choice.dumps() for choice in self._choices]]

    def apply(self, src: NDArray, label: Array) -> Labelled:
        if not self._choices or uniform(0, 1) < self.settings["skip_prob"]:
            return src, label
        return self._choices[up_to(len(self._choices) - 1)].apply(src, label)


class _Geometric(DetAugmenter):
    def __init__(self, **settings: Any) -> None:
        super().__init__(settings)

    def apply(self, src: NDArray, label: Array) -> Labelled:
        if label.ndim != 2 or label.shape[1] < 5:
            raise BadValueError("each object needs a class and four edges, not ", label.shape)
        return self._changed(src, label) or (src, label)

    def _changed(self, src: NDArray, label: Array) -> Labelled | None:
        raise NotImplementedError

    def _range(self, name: str) -> tuple[float, float]:
        values = self.settings[name]
        return pair(values * 2 if len(values) == 1 else values, name)

    def _drawn_size(self, width: int, height: int, inside: bool) -> tuple[int, int] | None:
        """A size with an allowed ratio and area, which fits inside the image or around it."""
        ratio = uniform(*self._range("aspect_ratio_range"))
        least, most = (share * width * height for share in self._range("area_range"))
        if not (0 < ratio < math.inf and 0 <= least <= most < math.inf):
            return None
        lowest, highest = (round(math.sqrt(area / ratio)) for area in (least, most))
        if inside:
            highest = min(highest, height, int((width + 0.4999) / ratio))
            lowest = min(lowest, highest)
        else:
            lowest = min(max(lowest, height, math.ceil((width - 0.4999) / ratio)), highest)
        h = lowest + up_to(highest - lowest)
        w = round(h * ratio)
        return (w, h) if not inside or (least <= w * h <= most and w * h >= 2) else None


class DetHorizontalFlipAug(_Geometric):
    def _changed(self, src: NDArray, label: Array) -> Labelled | None:
        if uniform(0, 1) >= self.settings["p"]:
            return None
        return like(src, pixels_of(src)[:, ::-1]), boxes.mirrored(label)


class DetRandomCropAug(_Geometric):
    def _changed(self, src: NDArray, label: Array) -> Labelled | None:
        width, height = size_of(src)
        areas = boxes.areas(label[:, boxes.EDGES])
        is_visible = areas * width * height > 2
        for _ in range(self.settings["max_attempts"]):
            if not (size := self._drawn_size(width, height, inside=True)):
                continue
            (w, h), x, y = size, up_to(width - size[0]), up_to(height - size[1])
            region = x / width, y / height, (x + w) / width, (y + h) / height
            covered = boxes.shared_areas(label, region) / np.maximum(areas, 1e-30)
            touched = covered[is_visible & (covered > 0)]
            kept = covered > max(self.settings["min_eject_coverage"], 0)
            if touched.size and touched.min() > self.settings["min_object_covered"] and kept.any():
                part = pixels_of(src)[y : y + h, x : x + w]
                return like(src, part), boxes.seen_from(label[kept], region)
        return None


class DetRandomPadAug(_Geometric):
    def _changed(self, src: NDArray, label: Array) -> Labelled | None:
        width, height = size_of(src)
        fill = np.resize(self.settings["pad_val"], src.shape[2:])
        for _ in range(self.settings["max_attempts"]):
            w, h = self._drawn_size(width, height, inside=False) or (0, 0)
            if w >= width + 2 and h >= height + 2:
                x, y = up_to(w - width), up_to(h - height)
                image = pixels.padded(pixels_of(src), y, h - height - y, x, w - width - x, fill)
                region = -x / width, -y / height, (w - x) / width, (h - y) / height
                return like(src, image), boxes.seen_from(label, region)
        return None


def _ranges(given: Sequence[Any]) -> list[list[float]]:
    """One range, or a list of them."""
    has_ranges = any(isinstance(each, list | tuple) for each in given)
    try:
        ranges = [np.array(each, float, ndmin=1) for each in (given if has_ranges else [given])]
        return [each.reshape(len(each)).tolist() for each in ranges]
    except (TypeError, ValueError):
        raise BadValueError("a range needs two numbers") from None


def create_multi_rand_crop_augmenter(
    min_object_covered: Sequence[float],
    aspect_ratio_range: Sequence[Any],
    area_range: Sequence[Any],
    min_eject_coverage: Sequence[float],
    max_attempts: Sequence[int],
    skip_prob: float,
) -> DetAugmenter:
    columns: dict[str, Sequence[Any]] = {
        "min_object_covered": min_object_covered,
        "aspect_ratio_range": _ranges(aspect_ratio_range),
        "area_range": _ranges(area_range),
        "min_eject_coverage": min_eject_coverage,
        "max_attempts": max_attempts,
    }
    count = max(map(len, columns.values()))
    for name in (name for name, values in columns.items() if len(values) not in (1, count)):
        raise PreconditionError(f"{name} needs one entry or {count}, not {len(columns[name])}")
    crops = [
        DetRandomCropAug(**{name: values[at % len(values)] for name, values in columns.items()})
        for at in range(count)
    ]
    return DetRandomSelectAug(crops, skip_prob)


def create_det_augmenter(
    data_shape: Shape,
    resize: int,
    rand_crop: float,
    rand_pad: float,
    rand_mirror: bool,
    inter_method: int,
    min_object_covered: Sequence[float],
    aspect_ratio_range: Sequence[Any],
    area_range: Sequence[Any],
    min_eject_coverage: Sequence[float],
    max_attempts: Sequence[int],
    pad_val: Sequence[float],
    **colours: Any,
) -> list[DetAugmenter]:
    steps: list[DetAugmenter] = []
    if resize > 0:
        steps.append(DetBorrowAug(augmenters.ResizeAug(size=resize, interp=inter_method)))
    if rand_crop > 0:
        limits = min_object_covered, aspect_ratio_range, area_range, min_eject_coverage
        steps.append(create_multi_rand_crop_augmenter(*limits, max_attempts, 1 - rand_crop))
    if rand_mirror:
        steps.append(DetHorizontalFlipAug(p=0.5))
    if rand_pad > 0:
        pad = DetRandomPadAug(
            aspect_ratio_range=_ranges(aspect_ratio_range)[0],
            area_range=[1.0, max(max(each, default=1) for each in _ranges(area_range))],
            max_attempts=max(max_attempts, default=0),
            pad_val=pad_val,
        )
        steps.append(DetRandomSelectAug([pad], 1 - rand_pad))
    size = augmenters.target_size(data_shape)
    resizing = augmenters.ForceResizeAug(size=size, interp=inter_method)
    return steps + list(map(DetBorrowAug, [resizing, *augmenters.colour_steps(**colours)]))
