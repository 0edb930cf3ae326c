"""Resizing and colour changes of host arrays whose last axes are height, width and channel."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats.images import MAX_PIXELS, opencv

NEAREST, LINEAR, CUBIC, AREA, LANCZOS = range(5)
BY_DIRECTION, AT_RANDOM = 9, 10

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# The principal components of ImageNet's colours, which AlexNet's lighting noise follows.
EIGENVALUES = np.array([55.46, 4.794, 1.148])
EIGENVECTORS = np.array(
    [[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]]
)

_RESIZABLE = ("uint8", "float32", "float64")


def interpolation(
    method: int, old: tuple[int, ...], new: tuple[int, ...], random: np.random.Generator
) -> int:
    """One of OpenCV's methods. Without sizes, the image is taken to grow."""
    if method == AT_RANDOM:
        return int(random.integers(LANCZOS + 1))
    if method == BY_DIRECTION:
        if all(after > before for before, after in zip(old, new, strict=True)):
            return CUBIC
        shrinks = all(after < before for before, after in zip(old, new, strict=True))
        return AREA if shrinks else LINEAR
    return method


def require_size(width: int, height: int) -> None:
    if min(width, height) < 1 or width * height > MAX_PIXELS:
        raise MXNetError(f"an image cannot be {width} pixels wide and {height} high")


def resized(image: Array, width: int, height: int, method: int) -> Array:
    require_size(width, height)
    if not NEAREST <= method <= LANCZOS:
        raise MXNetError(f"there is no interpolation {method}; they are numbered from 0 to 4")
    if not image.size:
        raise MXNetError("an empty image of shape ", image.shape, " cannot be resized")
    if image.dtype.name not in _RESIZABLE:
        wide = resized(image.astype(np.float64), width, height, method)
        return saturated(wide if image.dtype.kind == "f" else np.rint(wide), image.dtype)
    if image.ndim == 3 and image.shape[2] > 4:  # Some of OpenCV's methods take no more.
        planes = [resized(plane, width, height, method) for plane in np.moveaxis(image, 2, 0)]
        return np.stack(planes, 2)
    result: Array = opencv().resize(image, (width, height), interpolation=method)
    return result.reshape(height, width, *image.shape[2:])


def with_shorter_side(width: int, height: int, size: int) -> tuple[int, int]:
    return (size, size * height // width) if height > width else (size * width // height, size)


def saturated(values: Array, dtype: DType) -> Array:
    if dtype.kind in "iu":
        values = values.clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
    return values.astype(dtype, copy=False)


def gray(image: Array) -> Array:
    result: Array = (image @ LUMA)[..., None] if image.shape[-1] == 3 else image
    return result


def with_brightness(image: Array, factor: float) -> Array:
    result: Array = image * np.float32(factor)
    return result


def with_contrast(image: Array, factor: float) -> Array:
    level = float(gray(image).mean(dtype=np.float64))
    result: Array = image * np.float32(factor) + np.float32((1 - factor) * level)
    return result


def with_saturation(image: Array, factor: float) -> Array:
    result: Array = image * np.float32(factor) + gray(image) * np.float32(1 - factor)
    return result


def with_hue(image: Array, turns: float) -> Array:
    """Turns the hue of values from 0 to 255, and keeps their lightness and saturation."""
    if image.shape[-1] != 3:
        return image
    cv2 = opencv()
    hls = cv2.cvtColor(image.astype(np.float32) / np.float32(255), cv2.COLOR_RGB2HLS)
    hls[..., 0] = (hls[..., 0] + 360 * turns) % 360
    result: Array = cv2.cvtColor(hls, cv2.COLOR_HLS2RGB) * np.float32(255)
    return result


def with_lighting(image: Array, weights: Array) -> Array:
    if image.shape[-1] != 3:
        return image
    result: Array = image + (EIGENVECTORS @ (weights * EIGENVALUES)).astype(np.float32)
    return result


def padded(
    image: Array, top: int, bottom: int, left: int, right: int, fill: Array | float
) -> Array:
    height, width = image.shape[:2]
    require_size(left + width + right, top + height + bottom)
    result = np.empty((top + height + bottom, left + width + right, *image.shape[2:]), image.dtype)
    result[...] = saturated(np.asarray(fill, np.float64), image.dtype)
    result[top : top + height, left : left + width] = image
    return result
