"""Image files, which OpenCV decodes and encodes."""

from __future__ import annotations

import functools
import importlib
import os
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats.params import LFS_POINTER

MAX_PIXELS = 1 << 30
"""OpenCV's own limit, which it checks before it allocates."""
UNCHANGED, GRAY, COLOR = -1, 0, 1


@functools.cache
def opencv() -> Any:
    """Imported at its first use, since that takes longer than importing all of mxloom."""
    # Its loader appends the current folder to this path, which child processes would inherit.
    libraries = os.environ.get("LD_LIBRARY_PATH")
    try:
        return importlib.import_module("cv2")
    except ImportError as error:
        raise MXNetError(f"images need opencv-python-headless or opencv-python: {error}") from None
    finally:
        os.environ.pop("LD_LIBRARY_PATH", None)
        if libraries is not None:
            os.environ["LD_LIBRARY_PATH"] = libraries


def decode(data: bytes, flag: int, upright: bool = False) -> Array:
    """As OpenCV gives it: blue first, and a gray image without an axis of channels."""
    cv2 = opencv()
    if not data:
        raise MXNetError("the image is empty")
    if not upright and flag >= 0:
        flag |= cv2.IMREAD_IGNORE_ORIENTATION
    try:
        image: Array | None = cv2.imdecode(np.frombuffer(data, np.uint8), flag)
    except cv2.error as error:
        if "CV_IO_MAX_IMAGE" in str(error):
            cause = "the image declares more than 2^30 pixels, or a side above 2^20"
            raise MXNetError(cause) from None
        raise MXNetError(f"the image cannot be decoded: {error.err}") from None
    if image is None and data.startswith(b"version https://git-lfs"):
        raise MXNetError(f"the image {LFS_POINTER}")
    if image is None:
        raise MXNetError("the image is damaged, cut short or in an unknown format")
    return image


def encode(image: Array, suffix: str, quality: int) -> bytes:
    """The quality is from 1 to 100 for JPEG and WebP, and a PNG's compression up to 9."""
    cv2 = opencv()
    options = {
        **{name: [cv2.IMWRITE_JPEG_QUALITY, quality] for name in (".jpg", ".jpeg")},
        ".png": [cv2.IMWRITE_PNG_COMPRESSION, min(quality, 9)],
        ".webp": [cv2.IMWRITE_WEBP_QUALITY, quality],
    }
    if image.dtype != np.uint8 and options.keys() >= {suffix.lower()}:
        image = np.rint(image).clip(0, 255).astype(np.uint8)
    try:
        is_done, data = cv2.imencode(suffix, image, options.get(suffix.lower(), []))
    except cv2.error:
        is_done = False
    if not is_done:
        raise MXNetError("an image of shape ", image.shape, f" cannot be encoded as {suffix!r}")
    return bytes(data)
