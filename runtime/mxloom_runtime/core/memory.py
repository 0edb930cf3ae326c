"""Where arrays are stored: in host memory, which all CPU contexts share, or on a GPU."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.devices import Device, device_of
from mxloom_runtime.core.shapes import Shape


class OnGpu:
    """The base class of arrays in a GPU's memory."""

    __slots__ = ()
    gpu: Device


def is_on_gpu(values: object) -> bool:
    return isinstance(values, OnGpu)


def context_of(values: object, otherwise: Context = HOST) -> Context:
    """The context that holds `values`. For host memory it is `otherwise`, if that is a CPU."""
    if isinstance(values, OnGpu):
        return values.gpu.context
    return HOST if otherwise.is_gpu else otherwise


def on_host(values: Any) -> Array:
    """A host array as it is, or a host copy of a GPU array, which synchronizes with its GPU."""
    result: Array = values.gpu.download(values) if isinstance(values, OnGpu) else values
    return result


def placed(values: Any, context: Context) -> Array:
    """The array itself, or a copy in the context's memory."""
    if not context.is_gpu:
        return on_host(values)
    is_there = isinstance(values, OnGpu) and values.gpu.context is context
    result: Array = values if is_there else device_of(context).fetch(values)
    return result


def beside(values: Array, model: Array) -> Array:
    return placed(values, context_of(model))


def address(values: Any) -> int:
    """The address of the first element."""
    return int(values.address if is_on_gpu(values) else values.ctypes.data)


@cache
def keep_freed_memory() -> None:
    """Stops glibc from returning each training step's arrays to the kernel, to fault them in again.

    It keeps twice as much free memory as the largest block that was ever freed.
    """
    np.empty(16 << 20, np.uint8)


def zeros(shape: Shape, dtype: DType, context: Context) -> Array:
    result: Array = (device_of(context) if context.is_gpu else np).zeros(shape, dtype)
    return result


def ones(shape: Shape, dtype: DType, context: Context) -> Array:
    result = zeros(shape, dtype, context) if context.is_gpu else np.empty(shape, dtype)
    result.fill(1)
    return result


def as_array(value: Any, dtype: DType | None = None) -> Array:
    """Like `np.asarray`, but a GPU array stays on its GPU."""
    if not isinstance(value, OnGpu):
        return np.asarray(value, dtype)
    array: Any = value
    result: Array = array if dtype is None else array.astype(dtype, copy=False)
    return result


def contiguous(values: Array, dtype: DType | None = None) -> Array:
    """Like `np.ascontiguousarray`, but a GPU array stays on its GPU."""
    if not is_on_gpu(values):
        return np.asarray(values, dtype, order="C")
    return values.astype(dtype or values.dtype, order="C", copy=False)


def refuse(values: Array, is_bad: Array, error: Callable[[Any], Exception]) -> None:
    """Raises the error for the first invalid value.

    In a graph on a GPU the error is deferred until a result is read, so the code after this call
    must be safe for invalid values too.
    """
    if isinstance(is_bad, OnGpu):
        is_bad.gpu.refuse(values, is_bad, error)
    elif is_bad.any():
        raise error(values[is_bad][0])
