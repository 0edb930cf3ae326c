"""Blocks that prepare an image for a network."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError, BadValueError
from mxloom_runtime.data.image import functions
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.containers import Lambda, Sequential
from mxloom_runtime.training.gluon.hybrid import HybridBlock

Transform = Block | Callable[[NDArray], NDArray]


def _blocks(transforms: Sequence[Transform]) -> list[Block]:
    return [each if isinstance(each, Block) else Lambda(each, None) for each in transforms]


class Compose(Sequential):
    def __init__(self, transforms: Sequence[Transform]) -> None:
        super().__init__(None, None)
        self.add(_blocks(transforms))


class RandomApply(Sequential):
    def __init__(self, transforms: Sequence[Transform], p: float) -> None:
        super().__init__(None, None)
        self.add(_blocks(transforms))
        self._probability = p

    def forward(self, args: Sequence[Any]) -> Any:
        happens = functions.uniform(0, 1) < self._probability
        return super().forward(args) if happens else self.sole(args).value


class _ByOperator(HybridBlock):
    operator: ClassVar[str]

    def __init__(self, **settings: Any) -> None:
        super().__init__(None, None)
        self._settings = settings

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self.sole(args).apply(self.operator, **self._settings).value


class Cast(_ByOperator):
    operator = "Cast"


class ToTensor(_ByOperator):
    operator = "_image_to_tensor"


class Normalize(_ByOperator):
    operator = "_image_normalize"


class Resize(_ByOperator):
    operator = "_image_resize"

    def __init__(self, size: Sequence[int], keep_ratio: bool, interpolation: int) -> None:
        super().__init__(size=size, keep_ratio=keep_ratio, interp=interpolation)


class CropResize(_ByOperator):
    operator = "_image_crop"

    def __init__(self, size: Sequence[int] | None, interpolation: int | None, **box: int) -> None:
        super().__init__(**box)
        self._size, self._interpolation = size, 1 if interpolation is None else interpolation

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        part = self.sole(args).apply(self.operator, **self._settings)
        if self._size:
            part = part.apply("_image_resize", size=self._size, interp=self._interpolation)
        return part.value


class RandomFlipLeftRight(_ByOperator):
    operator = "_image_random_flip_left_right"


class RandomFlipTopBottom(_ByOperator):
    operator = "_image_random_flip_top_bottom"


class _ByFactor(_ByOperator):
    def __init__(self, **given: float) -> None:
        (reach,) = given.values()
        super().__init__(min_factor=max(0.0, 1 - reach), max_factor=1 + reach)


class RandomBrightness(_ByFactor):
    operator = "_image_random_brightness"


class RandomContrast(_ByFactor):
    operator = "_image_random_contrast"


class RandomSaturation(_ByFactor):
    operator = "_image_random_saturation"


class RandomHue(_ByFactor):
    operator = "_image_random_hue"


class RandomColorJitter(_ByOperator):
    operator = "_image_random_color_jitter"


class RandomLighting(_ByOperator):
    operator = "_image_random_lighting"

    def __init__(self, alpha: float) -> None:
        super().__init__(alpha_std=alpha)


class _ByFunction(Block):
    def __init__(self, **settings: Any) -> None:
        super().__init__(None, None)
        self._settings = settings

    def forward(self, args: Sequence[Any]) -> Any:
        if not isinstance(image := self.sole(args).value, NDArray):
            raise BadTypeError(f"{type(self).__name__} takes an array, not a symbol")
        return self._changed(image)

    def _changed(self, image: NDArray) -> NDArray:
        raise NotImplementedError


def _both_sides(size: Sequence[int]) -> list[int]:
    return [*size] * 2 if len(size) == 1 else [*size]


class CenterCrop(_ByFunction):
    def __init__(self, size: Sequence[int], interpolation: int) -> None:
        super().__init__(size=_both_sides(size), interp=interpolation)

    def _changed(self, image: NDArray) -> NDArray:
        return functions.center_crop(image, **self._settings)[0]


class RandomResizedCrop(_ByFunction):
    def __init__(
        self,
        size: Sequence[int],
        scale: Sequence[float],
        ratio: Sequence[float],
        interpolation: int,
    ) -> None:
        super().__init__(size=_both_sides(size), area=scale, ratio=ratio, interp=interpolation)

    def _changed(self, image: NDArray) -> NDArray:
        return functions.random_size_crop(image, **self._settings)[0]


class Rotate(_ByFunction):
    def _changed(self, image: NDArray) -> NDArray:
        return functions.imrotate(image, **self._settings)


class RandomRotation(_ByFunction):
    def __init__(
        self, angle_limits: Sequence[float], rotate_with_proba: float, **zoom: bool
    ) -> None:
        lowest, highest = functions.pair(angle_limits, "angle_limits")
        if lowest >= highest:
            raise BadValueError(f"the angle_limits {lowest} and {highest} are not in order")
        super().__init__(angle_limits=angle_limits, **zoom)
        self._probability = rotate_with_proba

    def _changed(self, image: NDArray) -> NDArray:
        if functions.uniform(0, 1) >= self._probability:
            return image
        return functions.random_rotate(image, **self._settings)
