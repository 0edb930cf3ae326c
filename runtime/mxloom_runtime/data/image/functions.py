"""Reading, resizing and cropping one image, whose axes are height, width and channel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from mxloom_runtime.array import creation, imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode, marked
from mxloom_runtime.core import random
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadTypeError, BadValueError, MXNetError
from mxloom_runtime.formats import images
from mxloom_runtime.operators.vision import pixels

Box = tuple[int, int, int, int]
"""The left edge, the top edge, the width and the height."""
Values = NDArray | Array | float

_CROP_ATTEMPTS = 10
_ISOLATED = 16
"""A flag among OpenCV's border types that changes nothing for a whole image."""
_BORDERS: dict[int, Literal["edge", "symmetric", "wrap", "reflect"]] = {
    1: "edge",
    2: "symmetric",
    3: "wrap",
    4: "reflect",
}


def pixels_of(src: NDArray) -> Array:
    if src.ndim not in (2, 3) or not src.size:
        raise MXNetError("an image has a height, a width and channels, not the shape ", src.shape)
    return src.to_array()


def size_of(src: NDArray) -> tuple[int, int]:
    height, width = pixels_of(src).shape[:2]
    return width, height


def like(src: NDArray, values: Array) -> NDArray:
    """An image of its own memory, on the context of `src`."""
    own = values.copy() if values.base is not None else values
    return marked(NDArray(own, src.context), src.is_numpy)


def pair(values: Sequence[float], name: str) -> tuple[float, float]:
    if len(values) != 2:
        raise BadValueError(f"{name} needs two numbers, not {len(values)}")
    return values[0], values[1]


def dimensions(size: Sequence[int]) -> tuple[int, int]:
    width, height = pair(size, "size")
    return int(width), int(height)


def uniform(low: float, high: float) -> float:
    """Unlike NumPy's, it takes the ends in either order."""
    return low + (high - low) * random.generator().random()


def up_to(highest: int) -> int:
    return int(random.generator().integers(highest + 1))


def _into(result: NDArray, out: NDArray | None) -> NDArray:
    return result if out is None else result.copyto(out)


def decoded(data: bytes, flag: int, to_rgb: bool, place: str = "") -> NDArray:
    try:
        image = images.decode(data, images.COLOR if flag else images.GRAY)
    except MXNetError as error:
        raise error.within(f"{place}: " * bool(place)) from None
    if flag and to_rgb:
        images.opencv().cvtColor(image, images.opencv().COLOR_BGR2RGB, image)
    return in_current_mode(NDArray(np.atleast_3d(image), HOST))


def imdecode(buf: bytes | NDArray | Array, flag: int, to_rgb: bool, out: NDArray | None) -> NDArray:
    if not isinstance(buf, bytes):
        buf = (buf.to_array() if isinstance(buf, NDArray) else buf).astype(np.uint8).tobytes()
    return _into(decoded(buf, flag, to_rgb), out)


def imread(filename: str, flag: int, to_rgb: bool, out: NDArray | None = None) -> NDArray:
    return _into(decoded(Path(filename).read_bytes(), flag, to_rgb, filename), out)


def interpolation_for(interp: int, sizes: Sequence[int]) -> int:
    if interp not in (*range(pixels.LANCZOS + 1), pixels.BY_DIRECTION, pixels.AT_RANDOM):
        raise BadValueError(f"there is no interpolation {interp}; there are 0 to 4, 9 and 10")
    if len(sizes) not in (0, 4):
        raise BadValueError("sizes needs the old height and width, and then the new ones")
    return pixels.interpolation(interp, tuple(sizes[:2]), tuple(sizes[2:]), random.generator())


def imresize(src: NDArray, w: int, h: int, interp: int, out: NDArray | None = None) -> NDArray:
    image = pixels_of(src)
    method = interpolation_for(interp, (*image.shape[:2], h, w))
    return _into(like(src, pixels.resized(image, w, h, method)), out)


def copy_make_border(
    src: NDArray,
    top: int,
    bot: int,
    left: int,
    right: int,
    type: int,
    value: float,
    values: Sequence[float],
    out: NDArray | None = None,
) -> NDArray:
    image, border = pixels_of(src), type & ~_ISOLATED
    pixels.require_size(left + image.shape[1] + right, top + image.shape[0] + bot)
    if border in _BORDERS:
        widths = [(top, bot), (left, right), (0, 0)][: image.ndim]
        return _into(like(src, np.pad(image, widths, _BORDERS[border])), out)
    if border:
        raise MXNetError(f"there is no border type {type}; they are numbered from 0 to 4")
    channels = np.atleast_3d(image).shape[2]
    fill = np.array([*values, *[0] * channels][:channels]) if values else value
    return _into(like(src, pixels.padded(image, top, bot, left, right, fill)), out)


def scale_down(src_size: Sequence[int], size: Sequence[int]) -> tuple[int, int]:
    (most_width, most_height), (width, height) = dimensions(src_size), pair(size, "size")
    if most_height < height:
        width, height = width * most_height / height, most_height
    if most_width < width:
        width, height = most_width, height * most_width / width
    return int(width), int(height)


def resize_short(src: NDArray, size: int, interp: int) -> NDArray:
    return imresize(src, *pixels.with_shorter_side(*size_of(src), size), interp)


def fixed_crop(
    src: NDArray, x0: int, y0: int, w: int, h: int, size: Sequence[int] | None, interp: int
) -> NDArray:
    part = pixels_of(src)[y0 : y0 + h, x0 : x0 + w]
    if min(x0, y0, w, h) < 0 or not part.size:
        raise MXNetError(f"{w} x {h} pixels at ({x0}, {y0}) are no part of the image ", src.shape)
    if size is None or dimensions(size) == part.shape[1::-1]:
        return like(src, part)
    width, height = dimensions(size)
    method = interpolation_for(interp, (*part.shape[:2], height, width))
    return like(src, pixels.resized(part, width, height, method))


def _cropped(src: NDArray, box: Box, size: Sequence[int], interp: int) -> tuple[NDArray, Box]:
    return fixed_crop(src, *box, size, interp), box


def random_crop(src: NDArray, size: Sequence[int], interp: int) -> tuple[NDArray, Box]:
    width, height = size_of(src)
    w, h = scale_down((width, height), size)
    return _cropped(src, (up_to(width - w), up_to(height - h), w, h), size, interp)


def center_crop(src: NDArray, size: Sequence[int], interp: int) -> tuple[NDArray, Box]:
    width, height = size_of(src)
    w, h = scale_down((width, height), size)
    return _cropped(src, ((width - w) // 2, (height - h) // 2, w, h), size, interp)


def random_size_crop(
    src: NDArray, size: Sequence[int], area: Sequence[float], ratio: Sequence[float], interp: int
) -> tuple[NDArray, Box]:
    width, height = size_of(src)
    shares, ratios = pair([*area, 1.0] if len(area) == 1 else area, "area"), pair(ratio, "ratio")
    if not min(shares) >= 0 or not min(ratios) > 0 or not math.isfinite(sum(shares + ratios)):
        raise BadValueError(f"the area {shares} and the ratio {ratios} must be positive")
    for _ in range(_CROP_ATTEMPTS):
        side = math.sqrt(uniform(*shares) * width * height)
        stretch = math.exp(uniform(*map(math.log, ratios)) / 2)
        w, h = round(side * stretch), round(side / stretch)
        if 0 < w <= width and 0 < h <= height:
            return _cropped(src, (up_to(width - w), up_to(height - h), w, h), size, interp)
    return center_crop(src, size, interp)


def color_normalize(src: NDArray, mean: Values | None, std: Values | None) -> NDArray:
    image = src if src.dtype.kind == "f" else src.astype("float32", copy=False)
    for operation, operand in (("subtract", mean), ("divide", std)):
        if isinstance(operand, NDArray | np.ndarray):
            operand = creation.array(operand, src.context, image.dtype.name)
        if operand is not None:
            image = image.combine(operation, operand)
    return image


def imrotate(src: NDArray, rotation_degrees: Values, zoom_in: bool, zoom_out: bool) -> NDArray:
    if zoom_in and zoom_out:
        raise BadValueError("zoom_in and zoom_out exclude each other")
    if src.dtype != np.float32:
        raise BadTypeError(f"only float32 images can be rotated, not {src.dtype}")
    if src.ndim not in (3, 4):
        raise BadValueError("needs an image or a batch with channels first, not ", src.shape)
    degrees = rotation_degrees.to_array() if isinstance(rotation_degrees, NDArray) else None
    angles = np.radians(np.asarray(rotation_degrees if degrees is None else degrees, np.float64))
    if angles.ndim and src.ndim == 3:
        raise BadTypeError("one image is rotated by one number, not by an array")
    batch = src if src.ndim == 4 else src.reshape((1, *src.shape))
    count, _, height, width = batch.shape
    if not height * width:
        raise BadValueError("an image of shape ", src.shape, " has no pixels to rotate")
    if angles.ndim and angles.shape != (count,):
        raise BadValueError(f"{count} images need as many angles, not ", angles.shape)
    cos, sin = (np.broadcast_to(f(angles), count)[:, None, None] for f in (np.cos, np.sin))
    y, x = np.arange(height)[:, None] - (height - 1) / 2, np.arange(width) - (width - 1) / 2
    across = (x * cos - y * sin) * 2 / max(width - 1, 1)
    down = (x * sin + y * cos) * 2 / max(height - 1, 1)
    # How much larger the rotated image's bounding box is than the image.
    growth = abs(cos) + abs(sin) * max(width / height, height / width)
    grid = np.stack([across, down], 1) * growth[:, None] ** (int(zoom_out) - int(zoom_in))
    sampled = imperative.apply("BilinearSampler", batch, like(src, grid.astype(np.float32)))
    return sampled.reshape(src.shape)


def random_rotate(
    src: NDArray, angle_limits: Sequence[float], zoom_in: bool, zoom_out: bool
) -> NDArray:
    limits = pair(angle_limits, "angle_limits")
    if src.ndim != 4:
        return imrotate(src, uniform(*limits), zoom_in, zoom_out)
    angles = np.array([uniform(*limits) for _ in range(src.shape[0])])
    return imrotate(src, angles, zoom_in, zoom_out)
