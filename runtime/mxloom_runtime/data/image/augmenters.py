"""The steps that change an image on its way into a batch."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import random
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError, PreconditionError, UnimplementedError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.image import functions
from mxloom_runtime.data.image.functions import Values, like, pixels_of, uniform
from mxloom_runtime.operators.vision import pixels

_IMAGENET = {"mean": [123.68, 116.28, 103.53], "std": [58.395, 57.12, 57.375]}
_RGB_TO_YIQ = np.array([[0.299, 0.587, 0.114], [0.596, -0.274, -0.321], [0.211, -0.523, 0.311]])
_YIQ_TO_RGB = np.array([[1, 0.956, 0.621], [1, -0.272, -0.647], [1, -1.107, 1.705]])
_LUMINANCE = np.array([[0.21] * 3, [0.72] * 3, [0.07] * 3], np.float32)


def _plain(value: Any) -> Any:
    value = value.to_array() if isinstance(value, NDArray) else value
    return value.tolist() if isinstance(value, np.ndarray) else repr(value)


class Described:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = dict(settings)

    def dumps(self) -> Any:
        return json.dumps([type(self).__name__.lower(), self.settings], default=_plain)


class Augmenter(Described):
    def apply(self, src: NDArray) -> NDArray:
        raise UnimplementedError(f"{type(self).__name__} does not say what it does to an image")


Step = Augmenter | Callable[[NDArray], NDArray]


class FunctionAug(Augmenter):
    def __init__(self, function: Callable[[NDArray], NDArray]) -> None:
        super().__init__({})
        self._function = function

    def apply(self, src: NDArray) -> NDArray:
        return self._function(src)


def as_augmenters(steps: Sequence[Step]) -> list[Augmenter]:
    return [step if isinstance(step, Augmenter) else FunctionAug(step) for step in steps]


class _BuiltIn(Augmenter):
    def __init__(self, **settings: Any) -> None:
        super().__init__(settings)


class SequentialAug(Augmenter):
    def __init__(self, ts: Sequence[Step]) -> None:
        super().__init__({})
        self._steps = as_augmenters(ts)

    def dumps(self) -> Any:
        return [type(self).__name__.lower(), [step.dumps() for step in self._steps]]

    def _ordered(self) -> list[Augmenter]:
        return self._steps

    def apply(self, src: NDArray) -> NDArray:
        for step in self._ordered():
            src = step.apply(src)
        return src


class RandomOrderAug(SequentialAug):
    def _ordered(self) -> list[Augmenter]:
        return [self._steps[at] for at in random.generator().permutation(len(self._steps))]


class ResizeAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return functions.resize_short(src, **self.settings)


class ForceResizeAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        width, height = functions.dimensions(self.settings["size"])
        return functions.imresize(src, width, height, self.settings["interp"])


class RandomCropAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return functions.random_crop(src, **self.settings)[0]


class RandomSizedCropAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return functions.random_size_crop(src, **self.settings)[0]


class CenterCropAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return functions.center_crop(src, **self.settings)[0]


class _Jitter(_BuiltIn):
    def _draw(self) -> float:
        (reach,) = self.settings.values()
        return uniform(-reach, reach)


class BrightnessJitterAug(_Jitter):
    def apply(self, src: NDArray) -> NDArray:
        return like(src, pixels.with_brightness(pixels_of(src), 1 + self._draw()))


class ContrastJitterAug(_Jitter):
    def apply(self, src: NDArray) -> NDArray:
        return like(src, pixels.with_contrast(_colours(src), 1 + self._draw()))


class SaturationJitterAug(_Jitter):
    def apply(self, src: NDArray) -> NDArray:
        return like(src, pixels.with_saturation(_colours(src), 1 + self._draw()))


class HueJitterAug(_Jitter):
    def apply(self, src: NDArray) -> NDArray:
        angle = self._draw() * math.pi
        cos, sin = math.cos(angle), math.sin(angle)
        turn = _YIQ_TO_RGB @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]]) @ _RGB_TO_YIQ
        return like(src, _colours(src) @ turn.T.astype(np.float32))


def _colours(src: NDArray) -> Array:
    if src.shape[2:] != (3,):
        raise BadValueError("this needs an image with three channels last, not ", src.shape)
    return pixels_of(src)


class ColorJitterAug(RandomOrderAug):
    def __init__(self, brightness: float, contrast: float, saturation: float) -> None:
        steps = [
            BrightnessJitterAug(brightness=brightness),
            ContrastJitterAug(contrast=contrast),
            SaturationJitterAug(saturation=saturation),
        ]
        super().__init__([step for step in steps if max(step.settings.values()) > 0])


def _on_host(values: Values) -> Array:
    return values.to_array() if isinstance(values, NDArray) else np.asarray(values)


class LightingAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        values, vectors = (_on_host(self.settings[name]) for name in ("eigval", "eigvec"))
        if (values.shape, vectors.shape) != ((3,), (3, 3)):
            raise BadValueError("eigval needs three numbers, and eigvec three rows of three")
        weights = random.generator().standard_normal(3) * self.settings["alphastd"]
        return like(src, _colours(src) + (vectors @ (weights * values)).astype(np.float32))


class ColorNormalizeAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return functions.color_normalize(src, **self.settings)


class RandomGrayAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return like(src, _colours(src) @ _LUMINANCE) if uniform(0, 1) < self.settings["p"] else src


class HorizontalFlipAug(_BuiltIn):
    def apply(self, src: NDArray) -> NDArray:
        return like(src, pixels_of(src)[:, ::-1]) if uniform(0, 1) < self.settings["p"] else src


class CastAug(_BuiltIn):
    def __init__(self, typ: str) -> None:
        super().__init__(type=typ)

    def apply(self, src: NDArray) -> NDArray:
        return src.astype(self.settings["type"], copy=True)


def _statistic(name: str, given: bool | Values | None) -> Values | None:
    if isinstance(given, bool):
        return np.array(_IMAGENET[name]) if given else None
    if isinstance(given, NDArray | np.ndarray) and given.shape[-1:] not in ((), (1,), (3,)):
        raise PreconditionError(f"{name} needs one value or three, but has shape ", given.shape)
    return given


def colour_steps(
    mean: bool | Values | None,
    std: bool | Values | None,
    brightness: float,
    contrast: float,
    saturation: float,
    hue: float,
    pca_noise: float,
    rand_gray: float,
) -> list[Augmenter]:
    """What follows the changes of geometry, beginning with a cast to float32."""
    steps: list[Augmenter] = [CastAug("float32")]
    if brightness or contrast or saturation:
        steps.append(ColorJitterAug(brightness, contrast, saturation))
    if hue:
        steps.append(HueJitterAug(hue=hue))
    if pca_noise > 0:
        basis = {"eigval": pixels.EIGENVALUES, "eigvec": pixels.EIGENVECTORS}
        steps.append(LightingAug(alphastd=pca_noise, **basis))
    if rand_gray > 0:
        steps.append(RandomGrayAug(p=rand_gray))
    mean, std = _statistic("mean", mean), _statistic("std", std)
    if mean is not None or std is not None:
        steps.append(ColorNormalizeAug(mean=mean, std=std))
    return steps


def target_size(data_shape: Shape) -> list[int]:
    if len(data_shape) != 3:
        raise BadValueError("data_shape needs channels, a height and a width, not ", data_shape)
    return [data_shape[2], data_shape[1]]


def create_augmenter(
    data_shape: Shape,
    resize: int,
    rand_crop: bool,
    rand_resize: bool,
    rand_mirror: bool,
    inter_method: int,
    **colours: Any,
) -> list[Augmenter]:
    size = target_size(data_shape)
    steps: list[Augmenter] = [ResizeAug(size=resize, interp=inter_method)] * (resize > 0)
    if rand_resize and not rand_crop:
        raise PreconditionError("rand_resize needs rand_crop")
    if rand_resize:
        ratio = [3 / 4, 4 / 3]
        steps.append(RandomSizedCropAug(size=size, area=[0.08], ratio=ratio, interp=inter_method))
    else:
        steps.append(
            (RandomCropAug if rand_crop else CenterCropAug)(size=size, interp=inter_method)
        )
    if rand_mirror:
        steps.append(HorizontalFlipAug(p=0.5))
    return steps + colour_steps(**colours)
