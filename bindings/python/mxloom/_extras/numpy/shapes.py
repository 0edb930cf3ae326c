"""Functions that change an array's shape, or rearrange its elements."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mxloom._api.errors import BY_KIND
from mxloom._api.nd_ndarray import NDArray
from mxloom._extras.numpy.operators import (
    Axes,
    Size,
    Tensor,
    apply,
    is_number,
    lengths,
    outputs,
    require_c_order,
    written,
)
from mxloom._support.calls import call

__all__ = [
    "atleast_1d", "atleast_2d", "atleast_3d", "copy", "diag", "diagflat", "diagonal", "expand_dims",
    "flip", "fliplr", "flipud", "moveaxis", "pad", "ravel", "repeat", "reshape", "resize", "roll",
    "rot90", "squeeze", "swapaxes", "tile", "transpose", "tril",
]  # fmt: skip


def reshape(a: Tensor, newshape: Size, order: str = "C", out: Tensor = None) -> Tensor:
    """The elements in another shape, in which one length may be -1. An array's is a view."""
    require_c_order(order)
    shape = lengths(newshape)
    if isinstance(a, NDArray) and min(shape, default=0) >= -1:
        size, known = a.size, math.prod(length for length in shape if length != -1)
        if shape.count(-1) == 1 and known:
            shape = tuple(size // known if length == -1 else length for length in shape)
        if math.prod(shape) != size or -1 in shape:
            raise BY_KIND["value"](f"cannot reshape an array of shape {a.shape} to {newshape}")
        return written(call("NDArray.front_view", a, shape), out)
    return apply("_np_reshape", a, newshape=shape, out=out)


def ravel(x: Tensor, order: str = "C") -> Tensor:
    """The elements as a vector."""
    return np.ravel(x) if is_number(x) else reshape(x, -1, order)


def copy(a: Tensor, out: Tensor = None) -> Tensor:
    """A copy."""
    return apply("_np_copy", a, out=out)


def squeeze(a: Tensor, axis: Axes = None, out: Tensor = None) -> Tensor:
    """Drops axes of length 1; by default all of them."""
    return apply("_np_squeeze", a, axis=lengths(axis), out=out)


def expand_dims(a: Tensor, axis: int) -> Tensor:
    """Inserts an axis of length 1."""
    return apply("expand_dims", a, axis=axis)


def _at_least(rank: int, arrays: tuple[Tensor, ...]) -> Any:
    results = outputs(f"_np_atleast_{rank}d", *arrays, num_args=len(arrays))
    return results if len(results) > 1 else results[0]


def atleast_1d(*arys: Tensor) -> Any:
    """Each array with at least one axis."""
    return _at_least(1, arys)


def atleast_2d(*arys: Tensor) -> Any:
    """Each array with at least two axes."""
    return _at_least(2, arys)


def atleast_3d(*arys: Tensor) -> Any:
    """Each array with at least three axes."""
    return _at_least(3, arys)


def transpose(a: Tensor, axes: Axes = None, out: Tensor = None) -> Tensor:
    """Permutes the axes; by default reverses them."""
    return apply("_np_transpose", a, axes=lengths(axes), out=out)


def swapaxes(a: Tensor, axis1: int, axis2: int) -> Tensor:
    """Exchanges two axes."""
    return apply("SwapAxis", a, dim1=axis1, dim2=axis2)


def moveaxis(a: Tensor, source: Axes, destination: Axes) -> Tensor:
    """Moves some axes, and keeps the order of the others."""
    return apply("_np_moveaxis", a, source=lengths(source), destination=lengths(destination))


def flip(m: Tensor, axis: Axes = None, out: Tensor = None) -> Tensor:
    """Reverses some axes; by default all."""
    return m if is_number(m) else apply("_npi_flip", m, axis=lengths(axis), out=out)


def flipud(m: Tensor) -> Tensor:
    """Reverses the first axis."""
    return flip(m, 0)


def fliplr(m: Tensor) -> Tensor:
    """Reverses the second axis."""
    return flip(m, 1)


def rot90(m: Tensor, k: int = 1, axes: Axes = (0, 1)) -> Tensor:
    """Turns by `k` right angles, from the first of two axes towards the second."""
    return apply("_npi_rot90", m, k=k, axes=lengths(axes))


def roll(a: Tensor, shift: Size, axis: Axes = None) -> Tensor:
    """Shifts cyclically along some axes; by default as if the array were flat."""
    return apply("_np_roll", a, shift=lengths(shift), axis=lengths(axis))


def tile(A: Tensor, reps: Size) -> Tensor:
    """Repeats the whole array along each axis."""
    return apply("tile", A, reps=lengths(reps))


def repeat(a: Tensor, repeats: Size, axis: int | None = None) -> Tensor:
    """Repeats each element. An array's elements may each have their own count."""
    counts = lengths(repeats)
    if len(counts) == 1:
        return apply("repeat", a, repeats=counts[0], axis=axis)
    if not isinstance(a, NDArray):
        raise TypeError("only an array's elements can have different counts")
    positions = np.arange(a.size if axis is None else a.shape[axis]).repeat(np.int64(counts))
    return apply("take", ravel(a) if axis is None else a, positions, axis=axis or 0)


def resize(a: Tensor, new_shape: Size) -> Tensor:
    """Repeats or cuts the elements to fill a shape."""
    return apply("_npi_resize_fallback", a, new_shape=lengths(new_shape))


def pad(
    x: Tensor,
    pad_width: Any = None,
    mode: str = "constant",
    constant_values: float = 0,
    reflect_type: str = "even",
) -> Tensor:
    """Adds elements before and after each axis. A symbol needs a pair of widths for every axis."""
    widths = np.asarray(pad_width)
    if widths.dtype.kind not in "iu":
        raise TypeError(f"pad_width must consist of integers, but is {pad_width!r:.60}")
    pairs = (
        np.broadcast_to(widths, (x.ndim, 2)) if isinstance(x, NDArray) else np.atleast_2d(widths)
    )
    settings = {"mode": mode, "constant_value": constant_values, "reflect_type": reflect_type}
    return apply("_npi_pad", x, pad_width=str(tuple(map(tuple, pairs.tolist()))), **settings)


def diag(v: Tensor, k: int = 0) -> Tensor:
    """A matrix with a vector on a diagonal, or a diagonal of a matrix."""
    return apply("_np_diag", v, k=k)


def diagflat(v: Tensor, k: int = 0) -> Tensor:
    """A matrix with the flattened array on a diagonal."""
    return apply("_np_diagflat", v, k=k)


def diagonal(a: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """A diagonal of two axes, as the last axis."""
    return apply("_np_diagonal", a, offset=offset, axis1=axis1, axis2=axis2)


def tril(m: Tensor, k: int = 0) -> Tensor:
    """Zeroes the elements above a diagonal."""
    return apply("_npi_tril", m, k=k)
