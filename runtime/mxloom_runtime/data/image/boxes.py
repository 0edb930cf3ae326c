"""The labels of objects in an image: a class, four edges from 0 to 1, and any further fields."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import StateError

Region = tuple[float, float, float, float]
"""The left, top, right and bottom edge, as fractions of the image."""

EDGES = slice(1, 5)


def split_label(raw: Array) -> tuple[Array, Array]:
    """The header and the rows of a stored label. The header begins with the widths of both."""
    raw = np.ravel(raw)
    header, width = raw[:2].tolist() if raw.size >= 2 else (0, 0)
    is_sound = 2 <= header <= raw.size and 5 <= width < 2**31 and not header % 1 + width % 1
    if not is_sound or (raw.size - header) % width:
        raise StateError(
            f"a label of {raw.size} numbers, which begin with {raw[:2].tolist()}, is not a "
            "header's width, an object's width of at least 5, and whole objects"
        )
    return raw[: int(header)], raw[int(header) :].reshape(-1, int(width))


def areas(edges: Array) -> Array:
    result: Array = np.maximum(edges[..., 2:] - edges[..., :2], 0).prod(-1)
    return result


def shared_areas(objects: Array, region: Region) -> Array:
    return areas(objects[:, EDGES].clip(region[:2] * 2, region[2:] * 2))


def seen_from(objects: Array, region: Region) -> Array:
    """The objects in an image that shows just this region, clipped to its edges."""
    left, top, right, bottom = region
    moved = objects.astype(np.result_type(objects, np.float32))
    shifted = objects[:, EDGES] - np.array([left, top] * 2)
    moved[:, EDGES] = (shifted / np.array([right - left, bottom - top] * 2)).clip(0, 1)
    return moved


def mirrored(objects: Array) -> Array:
    flipped = objects.copy()
    flipped[:, [1, 3]] = 1 - objects[:, [3, 1]]
    return flipped
