"""New arrays."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from mxloom_runtime.array import imperative, numpy_array, views
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array, Sparse, Value
from mxloom_runtime.core.context import HOST, Context, current_context
from mxloom_runtime.core.errors import BadValueError, MXNetError, PreconditionError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.shape_convention import of_result
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.values import (
    converted,
    densified,
    moved,
    stored,
    total,
    with_stored,
)


def checked_shape(shape: Shape) -> Shape:
    if min(shape, default=0) < 0:
        raise MXNetError("", shape, " is no shape: a length is negative")
    require_possible(shape)
    return of_result(shape)


def array(source_array: NDArray | Array, ctx: Context | None, dtype: str | None) -> NDArray:
    context = ctx or current_context()
    if isinstance(source_array, NDArray):
        copy = source_array.duplicate(context, np.dtype(dtype or source_array.dtype))
        return views.converted(source_array, numpy_array.marked(copy, False))
    # The ABI has already copied a host's array.
    return NDArray(np.asarray(source_array, dtype or "float32", order="C"), context)


def as_array(source: NDArray | Array, dtype: str | None = None) -> NDArray:
    """For an argument that may be a host's array. A lone number follows the shape convention."""
    if isinstance(source, NDArray):
        return source
    return array(source.reshape(of_result(source.shape)), None, dtype)


def zeros(
    shape: Shape, ctx: Context | None, dtype: str | None, stype: str | None = None
) -> NDArray:
    """For a shape that a caller gave."""
    element = np.dtype(dtype or "float32")
    return allocate(checked_shape(shape), element, ctx or current_context(), stype or "default")


def allocate(shape: Shape, dtype: DTypeLike, context: Context, stype: str = "default") -> NDArray:
    """Zeros of exactly this shape."""
    if stype == "default":
        return NDArray(memory.zeros(shape, np.dtype(dtype), context), context)
    return wrap(patterns.empty(stype, shape, np.dtype(dtype)), context)


def zeros_like(model: NDArray) -> NDArray:
    """Dense, whatever the model's storage."""
    return allocate(model.shape, model.dtype, model.context)


def ones(shape: Shape, ctx: Context | None, dtype: str | None) -> NDArray:
    return full(shape, 1, ctx, dtype)


def full(shape: Shape, val: float, ctx: Context | None, dtype: str | None) -> NDArray:
    result = zeros(shape, ctx, dtype)
    result.write(np.asarray(val))
    return result


def arange(
    start: float,
    stop: float | None,
    step: float,
    repeat: int,
    ctx: Context | None,
    dtype: str | None,
) -> NDArray:
    if stop is None:
        start, stop = 0, start
    if not step or not math.isfinite((stop - start) / step):
        raise BadValueError(f"cannot count from {start} to {stop} in steps of {step}")
    count = max(math.ceil((stop - start) / step), 0)
    checked_shape((count, repeat))
    if np.dtype(dtype or "float32").kind in "iu":
        start, step = int(start), int(step)
    return array(np.repeat(start + step * np.arange(count), repeat), ctx, dtype)


def concatenate(arrays: Sequence[NDArray], axis: int) -> NDArray:
    if not arrays:
        raise PreconditionError("there is nothing to concatenate")
    return imperative.apply("Concat", *arrays, dim=axis)


def mean_of(copies: Sequence[NDArray], context: Context) -> NDArray:
    """Summed in float64, so that the mean of identical copies is bit-identical to them."""
    first = copies[0]
    values = [moved(copy.value(), HOST) for copy in copies] if copies[1:] else []
    if all(equal_values(values[0], other) for other in values[1:]):
        return first.duplicate(context)
    sums = total([converted(value, np.dtype(np.float64)) for value in values])
    result = allocate(first.shape, first.dtype, context, first.stype)
    result.write(with_stored(sums, stored(sums) / len(values)))
    return result


def equal_values(first: Value, second: Value) -> bool:
    if isinstance(first, Sparse) and isinstance(second, Sparse):
        same_keys = np.array_equal(patterns.keys_of(first), patterns.keys_of(second))
        return same_keys and np.array_equal(first.values, second.values)
    return np.array_equal(densified(first), densified(second))


def waitall() -> None:
    """Only GPUs run asynchronously."""
    if gpus := sys.modules.get("mxloom_runtime.backends.cuda.gpu"):
        gpus.wait_for_all()
