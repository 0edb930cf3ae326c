"""Random arrays."""

from __future__ import annotations

import math
from collections.abc import Callable

from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.random import generator
from mxloom_runtime.core.shapes import Shape


def _drawn(
    draw: Callable[[Shape], Array],
    default_dtype: str,
    shape: Shape | None,
    dtype: str | None,
    ctx: Context | None,
    out: NDArray | None,
) -> NDArray:
    if out is None:
        out = creation.zeros((1,) if shape is None else shape, ctx, dtype or default_dtype)
    elif shape and shape != out.shape:
        raise MXNetError("cannot draw shape ", shape, " into an array of shape ", out.shape)
    out.require_writable()
    out.write(draw(out.shape))
    return out


def uniform(
    low: float,
    high: float,
    shape: Shape | None,
    dtype: str | None,
    ctx: Context | None,
    out: NDArray | None,
) -> NDArray:
    if not math.isfinite(high - low):
        raise MXNetError(f"cannot draw between {low} and {high}")
    return _drawn(
        lambda size: low + (high - low) * generator().random(size),
        "float32",
        shape,
        dtype,
        ctx,
        out,
    )


def normal(
    loc: float,
    scale: float,
    shape: Shape | None,
    dtype: str | None,
    ctx: Context | None,
    out: NDArray | None,
) -> NDArray:
    return _drawn(
        lambda size: generator().normal(loc, scale, size), "float32", shape, dtype, ctx, out
    )


def randint(
    low: int,
    high: int,
    shape: Shape | None,
    dtype: str | None,
    ctx: Context | None,
    out: NDArray | None,
) -> NDArray:
    if low >= high:
        raise MXNetError(f"there is no integer from {low} up to {high}")
    return _drawn(
        lambda size: generator().integers(low, high, size), "int32", shape, dtype, ctx, out
    )
