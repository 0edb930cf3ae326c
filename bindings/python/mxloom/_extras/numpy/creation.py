"""Functions that make arrays. The default dtype is float32."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom._api.context import Context
from mxloom._extras.numpy.operators import (
    Size,
    Tensor,
    apply,
    dtype_name,
    is_number,
    lengths,
    require_c_order,
    written,
)

__all__ = [
    "arange", "blackman", "broadcast_to", "empty_like", "eye", "full", "full_like", "hamming",
    "hanning", "identity", "indices", "linspace", "logspace", "ones", "ones_like", "zeros",
    "zeros_like",
]  # fmt: skip


def _make(operator: str, dtype: Any, ctx: Context | None, **settings: Any) -> Tensor:
    return apply(operator, dtype=dtype_name(dtype, "float32"), ctx=ctx, **settings)


def _require_first_axis(axis: int) -> None:
    if axis:
        raise NotImplementedError("the bounds are numbers, so the axis can only be 0")


def zeros(shape: Size, dtype: Any = None, order: str = "C", ctx: Context | None = None) -> Tensor:
    """An array of zeros."""
    require_c_order(order)
    return _make("_npi_zeros", dtype, ctx, shape=lengths(shape))


def ones(shape: Size, dtype: Any = None, order: str = "C", ctx: Context | None = None) -> Tensor:
    """An array of ones."""
    require_c_order(order)
    return _make("_npi_ones", dtype, ctx, shape=lengths(shape))


def full(
    shape: Size,
    fill_value: Any,
    dtype: Any = None,
    order: str = "C",
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """An array with one value everywhere, or with an array broadcast to the shape."""
    require_c_order(order)
    if is_number(fill_value):
        dtype = bool if dtype is None and isinstance(fill_value, bool | np.bool_) else dtype
        return _make("_full", dtype, ctx, shape=lengths(shape), value=float(fill_value), out=out)
    filled = apply("_npi_broadcast_to", fill_value, shape=lengths(shape))
    return written(filled if dtype is None else filled.astype(dtype), out)


def full_like(
    a: Tensor,
    fill_value: float,
    dtype: Any = None,
    order: str = "C",
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """One value in the shape of `a`, and by default in its dtype."""
    require_c_order(order)
    filled = apply("_npi_full_like", a, fill_value=float(fill_value), dtype=dtype_name(dtype))
    return written(filled if ctx is None else filled.as_in_ctx(ctx), out)


def zeros_like(
    a: Tensor, dtype: Any = None, order: str = "C", ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Zeros in the shape of `a`, and by default in its dtype."""
    return full_like(a, 0, dtype, order, ctx, out)


def ones_like(
    a: Tensor, dtype: Any = None, order: str = "C", ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Ones in the shape of `a`, and by default in its dtype."""
    return full_like(a, 1, dtype, order, ctx, out)


def empty_like(
    prototype: Tensor,
    dtype: Any = None,
    order: str = "C",
    subok: bool = False,
    shape: Size | None = None,
) -> Tensor:
    """An array like the prototype, whose elements are yet to be written."""
    return (
        zeros_like(prototype, dtype, order)
        if shape is None
        else apply(
            "_npi_empty_like_fallback", prototype, dtype=dtype_name(dtype), shape=lengths(shape)
        )
    )


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: Any = None,
    order: str = "C",
    ctx: Context | None = None,
) -> Tensor:
    """A matrix with ones on a diagonal."""
    require_c_order(order)
    return _make("_npi_eye", dtype, ctx, N=N, M=M, k=k)


def identity(n: int, dtype: Any = None, ctx: Context | None = None) -> Tensor:
    """A square matrix with ones on its main diagonal."""
    return eye(n, dtype=dtype, ctx=ctx)


def arange(
    start: float,
    stop: float | None = None,
    step: float | None = 1,
    dtype: Any = None,
    ctx: Context | None = None,
) -> Tensor:
    """Numbers from `start` up to but excluding `stop`. Without `stop`, from 0 up to `start`."""
    start, stop = (0, start) if stop is None else (start, stop)
    if step == 0:
        raise ZeroDivisionError("the step cannot be 0")
    step = 1 if step is None else step
    return _make("_npi_arange", dtype, ctx, start=float(start), stop=float(stop), step=float(step))


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    ctx: Context | None = None,
) -> Any:
    """Evenly spaced numbers, and with `retstep` their distance too."""
    _require_first_axis(axis)
    start, stop = float(start), float(stop)
    settings = {"start": start, "stop": stop, "num": num, "endpoint": endpoint}
    values = _make("_linspace", dtype, ctx, **settings) if num else zeros(0, dtype, ctx=ctx)
    gaps = num - endpoint
    return (values, (stop - start) / gaps if gaps > 0 else np.nan) if retstep else values


def logspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: Any = None,
    axis: int = 0,
    ctx: Context | None = None,
) -> Tensor:
    """The powers of a base for evenly spaced exponents."""
    _require_first_axis(axis)
    bounds = {"start": float(start), "stop": float(stop)}
    return _make("_npi_logspace", dtype, ctx, num=num, endpoint=endpoint, base=base, **bounds)


def indices(dimensions: Size, dtype: Any = None, ctx: Context | None = None) -> Tensor:
    """For each axis of a grid, each element's position along it; by default as int32."""
    return _make("_npi_indices", dtype_name(dtype, "int32"), ctx, dimensions=lengths(dimensions))


def hanning(M: int, dtype: Any = None, ctx: Context | None = None) -> Tensor:
    """The Hann window."""
    return _make("_npi_hanning", dtype, ctx, M=M)


def hamming(M: int, dtype: Any = None, ctx: Context | None = None) -> Tensor:
    """The Hamming window."""
    return _make("_npi_hamming", dtype, ctx, M=M)


def blackman(M: int, dtype: Any = None, ctx: Context | None = None) -> Tensor:
    """The Blackman window."""
    return _make("_npi_blackman", dtype, ctx, M=M)


def broadcast_to(array: Tensor, shape: Size) -> Tensor:
    """A copy that is broadcast to a shape, in which -2 keeps a length."""
    return full(shape, array)
