"""Functions on arrays that are a few calls of others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom._api import nd_ndarray as plain
from mxloom._api.errors import InvalidValueError
from mxloom._api.nd_ndarray import NDArray
from mxloom._api.nd_operator_functions import divide as true_divide
from mxloom._extras.by_name import Operators, on_arrays
from mxloom._support import adapters

__all__ = [
    "_STORAGE_TYPE_ID_TO_STR",
    "_STORAGE_TYPE_STR_TO_ID",
    "_internal",
    "array",
    "empty",
    "full",
    "histogram",
    "imdecode",
    "logical_and",
    "logical_or",
    "logical_xor",
    "moveaxis",
    "onehot_encode",
    "ones",
    "py_slice",
    "reset_arrays",
    "true_divide",
    "zeros",
]

_internal = Operators("mxloom.nd._internal", on_arrays)
py_slice = slice
_STORAGE_TYPE_STR_TO_ID = {"undefined": -1, "default": 0, "row_sparse": 1, "csr": 2}
_STORAGE_TYPE_ID_TO_STR = {code: name for name, code in _STORAGE_TYPE_STR_TO_ID.items()}


def _into(out: NDArray | None, result: NDArray) -> NDArray:
    return result if out is None else result.copyto(out)


def array(source_array: Any, ctx: Any = None, dtype: Any = None) -> Any:
    """Copies data into a new array. The dtype is that of an NDArray source, and else float32.

    A SciPy sparse matrix gives a csr array of its own dtype.
    """
    if hasattr(source_array, "tocsr"):
        return adapters.frontend("nd.sparse").csr_matrix(source_array, None, ctx, dtype)
    return plain.array(source_array, ctx, dtype)


def zeros(
    shape: Any,
    ctx: Any = None,
    dtype: Any = None,
    stype: Any = None,
    out: NDArray | None = None,
    name: str | None = None,
) -> NDArray:
    """An array of zeros. `name` is ignored, so that the same code works on symbols."""
    return _into(out, plain.zeros(shape, ctx, dtype, stype))


empty = zeros


def ones(
    shape: Any,
    ctx: Any = None,
    dtype: Any = None,
    out: NDArray | None = None,
    name: str | None = None,
) -> NDArray:
    """An array of ones."""
    return _into(out, plain.ones(shape, ctx, dtype))


def full(
    shape: Any,
    val: float,
    ctx: Any = None,
    dtype: Any = None,
    out: NDArray | None = None,
    name: str | None = None,
) -> NDArray:
    """An array with one value everywhere."""
    return _into(out, plain.full(shape, val, ctx, dtype))


def _logical(word: str, lhs: Any, rhs: Any) -> Any:
    arrays = [each for each in (lhs, rhs) if isinstance(each, NDArray)]
    if len(arrays) == 2:
        return on_arrays(f"broadcast_logical_{word}", lhs, rhs)
    if not arrays:
        return int(getattr(np, f"logical_{word}")(lhs, rhs))
    return on_arrays(f"_logical_{word}_scalar", arrays[0], scalar=rhs if arrays[0] is lhs else lhs)


def logical_and(lhs: NDArray | float, rhs: NDArray | float) -> Any:
    """1 where neither is 0, with broadcasting. One side may be a number."""
    return _logical("and", lhs, rhs)


def logical_or(lhs: NDArray | float, rhs: NDArray | float) -> Any:
    """1 where at least one is not 0, with broadcasting. One side may be a number."""
    return _logical("or", lhs, rhs)


def logical_xor(lhs: NDArray | float, rhs: NDArray | float) -> Any:
    """1 where exactly one is not 0, with broadcasting. One side may be a number."""
    return _logical("xor", lhs, rhs)


def moveaxis(
    tensor: NDArray, source: int | Sequence[int], destination: int | Sequence[int]
) -> NDArray:
    """A copy with these axes at new positions, and the others in their order."""
    # In this stand-in, which takes no memory, each axis has its number as its stride.
    numbered = np.lib.stride_tricks.as_strided(np.int8(0), (1,) * tensor.ndim, range(tensor.ndim))
    try:
        return tensor.transpose(np.moveaxis(numbered, source, destination).strides)
    except ValueError as error:
        raise InvalidValueError(f"moveaxis: {error}") from None


def onehot_encode(indices: NDArray, out: NDArray) -> NDArray:
    """Overwrites each row of `out` with zeros, and a 1 at that row's index."""
    return indices.one_hot(out.shape[1], dtype=out.dtype).copyto(out)


def histogram(
    a: NDArray, bins: int | NDArray = 10, range: tuple[float, float] | None = None
) -> list[NDArray]:
    """The counts and the edges, for given edges or a number of equal bins over a range."""
    if isinstance(bins, NDArray):
        return on_arrays("_histogram", a, bins)
    low, high = range or (a.min().asscalar(), a.max().asscalar())
    return on_arrays("_histogram", a, bin_cnt=bins, range=(low, high))


def reset_arrays(*data: NDArray, num_arrays: int | None = None, name: str | None = None) -> None:
    """Fills each array with zeros."""
    if num_arrays not in (None, len(data)):
        raise InvalidValueError(
            f"reset_arrays has {len(data)} arrays, but num_arrays is {num_arrays}"
        )
    for each in data:
        each[:] = 0


def imdecode(
    str_img: bytes,
    clip_rect: Sequence[int] = (0, 0, 0, 0),
    out: NDArray | None = None,
    index: int = 0,
    channels: int = 3,
    mean: NDArray | None = None,
) -> Any:
    """A batch of one float32 image with its channels first, or `out` with the image at `index`.

    `clip_rect` is the left, top, right and bottom of the part to keep.
    """
    image = adapters.frontend("image").imdecode(str_img, int(channels == 3))
    left, top, right, bottom = clip_rect
    part = image[top : bottom or None, left : right or None].transpose((2, 0, 1)).astype("float32")
    part = part if mean is None else part - mean
    if out is None:
        return part.expand_dims(0)
    out[index] = part
    return out
