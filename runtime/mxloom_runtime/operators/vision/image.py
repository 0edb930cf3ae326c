"""The operators of `nd.image`, which prepare images for a network."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import beside
from mxloom_runtime.core.shapes import Shape, Shapes, is_complete, unify
from mxloom_runtime.operators.inference import fix_dtype, share_shape
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.pullback import Differentiable, Rearrangement, Result
from mxloom_runtime.operators.vision import pixels

Change = Callable[[Array, float], Array]


def _require_images(shape: Shape) -> None:
    if len(shape) not in (3, 4):
        raise MXNetError("needs an image or a batch, with 3 or 4 axes, but has shape ", shape)


class ToTensor(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        _require_images(shapes[0])
        *batch, height, width, channels = shapes[0]
        return [(*batch, channels, height, width)]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, np.dtype(np.float32))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        planes = np.moveaxis(inputs[0], -1, -3).astype(np.float32, order="C")
        return [planes / np.float32(255)], lambda grad: [np.moveaxis(grad, -3, -1) / 255]


class Normalize(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        _require_images(shapes[0])
        if (channels := shapes[0][-3]) not in (1, 3):
            raise MXNetError(f"needs 1 or 3 channels before the pixels, but has {channels}")
        for name in ("mean", "std"):
            if len(self.settings[name]) not in (1, channels):
                count = len(self.settings[name])
                raise MXNetError(f"{name} has {count} values, for {channels} channels")
        return shapes

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,) = inputs
        dtype = data.dtype if data.dtype.kind == "f" else np.float32
        mean, std = (
            beside(np.array(self.settings[name], dtype).reshape(-1, 1, 1), data)
            for name in ("mean", "std")
        )
        return [(data - mean) / std], lambda grad: [grad / std]


class Crop(Rearrangement):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        _require_images(shapes[0])
        *batch, rows, columns, channels = shapes[0]
        x, y, width, height = (self.settings[name] for name in ("x", "y", "width", "height"))
        if not (0 <= x < x + width <= columns and 0 <= y < y + height <= rows):
            raise MXNetError(
                f"{width} x {height} pixels at ({x}, {y}) are no part of {columns} x {rows}"
            )
        return [(*batch, height, width, channels)]

    def rearrange(self, data: Array, fill: float) -> Array:
        x, y, width, height = (self.settings[name] for name in ("x", "y", "width", "height"))
        return data[..., y : y + height, x : x + width, :]


class Resize(Kernel):
    def _size(self, shape: Shape) -> tuple[int, int]:
        size, (height, width) = self.settings["size"], shape[-3:-1]
        if len(size) not in (1, 2):
            raise MXNetError(f"size needs one number, or a width and a height, not {len(size)}")
        pixels.require_size(width, height)
        if len(size) == 1 and self.settings["keep_ratio"]:
            size = pixels.with_shorter_side(width, height, size[0])
        pixels.require_size(size[0], size[-1])
        return size[0], size[-1]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if is_complete(shape := inputs[0]):
            _require_images(shape)
            unify(outputs, 0, (*shape[:-3], *self._size(shape)[::-1], shape[-1]))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (data,) = inputs
        width, height = self._size(data.shape)
        method = pixels.interpolation(
            self.settings["interp"], data.shape[-3:-1], (height, width), call.random
        )
        if data.ndim == 3:
            return [pixels.resized(data, width, height, method)]
        return [np.stack([pixels.resized(image, width, height, method) for image in data])]


class _OneImage(Kernel):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = share_shape(inputs, outputs)
        if is_complete(shape) and (len(shape) != 3 or shape[2] not in (1, 3)):
            raise MXNetError("needs one image with 1 or 3 channels last, but has shape ", shape)


class FlipLeftRight(_OneImage, Rearrangement):
    axis, probability = 1, 1.0

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if self.probability < 1 and call.random.random() >= self.probability:
            return inputs, lambda grad: [grad]
        return super().evaluate(inputs, call)

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.flip(data, self.axis)


class FlipTopBottom(FlipLeftRight):
    axis = 0


class RandomFlipLeftRight(FlipLeftRight):
    probability = 0.5


class RandomFlipTopBottom(FlipTopBottom):
    probability = 0.5


class _ByFactor(_OneImage):
    change: ClassVar[Change]

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        low, high = self.settings["min_factor"], self.settings["max_factor"]
        changed = type(self).change(inputs[0], low + (high - low) * call.random.random())
        return [pixels.saturated(changed, inputs[0].dtype)]


class RandomBrightness(_ByFactor):
    change = pixels.with_brightness


class RandomContrast(_ByFactor):
    change = pixels.with_contrast


class RandomSaturation(_ByFactor):
    change = pixels.with_saturation


class RandomHue(_ByFactor):
    change = pixels.with_hue


_JITTERS: tuple[tuple[str, Change, float], ...] = (
    ("brightness", pixels.with_brightness, 1),
    ("contrast", pixels.with_contrast, 1),
    ("saturation", pixels.with_saturation, 1),
    ("hue", pixels.with_hue, 0),
)


class RandomColorJitter(_OneImage):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (image,) = inputs
        for position in call.random.permutation(len(_JITTERS)):
            name, change, neutral = _JITTERS[position]
            if (reach := self.settings[name]) > 0:
                factor = neutral + reach * call.random.uniform(-1, 1)
                image = pixels.saturated(change(image, factor), image.dtype)
        return [image]


class AdjustLighting(_OneImage):
    def weights(self, call: Call) -> Array:
        return np.array(self.settings["alpha"])

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if len(alpha := self.settings.get("alpha", "rgb")) != 3:
            raise MXNetError(f"alpha needs three numbers, not {len(alpha)}")
        super().infer_shapes(inputs, outputs)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        lit = pixels.with_lighting(inputs[0], self.weights(call))
        return [pixels.saturated(lit, inputs[0].dtype)]


class RandomLighting(AdjustLighting):
    def weights(self, call: Call) -> Array:
        weights: Array = call.random.standard_normal(3) * self.settings["alpha_std"]
        return weights
