"""Makes arrays, describes them, and copies their elements from and to the caller's memory."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.array import creation, views
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.memory import address
from mxloom_runtime.core.shape_convention import is_np_shape
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.libmxnet import codes


class Unset(NDArray):
    """An array without a shape, which becomes the first result that is written to it."""

    def __init__(self) -> None:
        super().__init__(np.empty(0, np.float32), HOST)

    def become(self, result: NDArray) -> None:
        self.alias(result)
        self.entry = result.entry
        self.__class__ = type(result)  # type: ignore[assignment]


def unless_unset(array: NDArray | None) -> NDArray | None:
    return None if isinstance(array, Unset) else array


def create_unset() -> NDArray:
    return Unset()


def create(
    shape: Sequence[int], device_type: int, device_id: int, dtype: int = 0, stype: int = 0
) -> NDArray:
    context = codes.context(device_type, device_id)
    size = creation.checked_shape(tuple(shape)) if shape else ()
    return creation.allocate(size, codes.dtype(dtype), context, codes.stype(stype))


def share(array: NDArray) -> NDArray:
    return array


def memory_at(data: int, shape: Shape, dtype: DType) -> Array:
    """The caller's memory, without a copy."""
    size = math.prod(shape) * dtype.itemsize
    if not size:
        return np.empty(shape, dtype)
    if not data:
        raise BadValueError("the pointer to the elements is null")
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(data)), dtype).reshape(
        shape
    )


def _callers_elements(array: NDArray, data: int, size: int) -> Array:
    if size != array.size:
        raise MXNetError("an array of shape ", array.shape, f" does not have {size} elements")
    return memory_at(data, array.shape, array.dtype)


def copy_in(array: NDArray, data: int, size: int) -> None:
    array.write(_callers_elements(array, data, size))


def copy_out(array: NDArray, data: int, size: int) -> None:
    np.copyto(_callers_elements(array, data, size), array.to_array())


def data_address(array: NDArray) -> int:
    if isinstance(array, Unset):
        return 0
    if array.stype != "default":
        raise MXNetError(f"a {array.stype} array has no dense memory; take its parts instead")
    array.before_write()
    return address(array.dense())


def wait(array: NDArray) -> None:
    array.wait_to_read()


def wait_for_all() -> None:
    creation.waitall()


def rows(array: NDArray, start: int, stop: int) -> NDArray:
    if not (array.shape and 0 <= start <= stop <= array.shape[0]):
        raise MXNetError("an array of shape ", array.shape, f" has no rows {start} to {stop}")
    return array.get_at([(start, stop, None)])


def row(array: NDArray, index: int) -> NDArray:
    part = rows(array, index, index + 1)
    return views.front(part, array.shape[1:] or (() if is_np_shape() else (1,)))


def reshape(array: NDArray, shape: Sequence[int]) -> NDArray:
    return reshape_front(array, shape, False)


def reshape_front(array: NDArray, shape: Sequence[int], reverse: bool) -> NDArray:
    """A smaller shape gives a view of the first elements."""
    if min(shape, default=1) > 0:
        return views.front(array, tuple(shape))
    return views.reshaped(array, tuple(shape), reverse)


def unsigned_shape(array: NDArray) -> Shape:
    return () if isinstance(array, Unset) else array.shape


def shape_of(array: NDArray) -> tuple[int, Shape]:
    if isinstance(array, Unset):
        return -1 if is_np_shape() else 0, ()
    return array.ndim, array.shape


def dtype_of(array: NDArray) -> int:
    return -1 if isinstance(array, Unset) else codes.dtype_code(array.dtype)


def stype_of(array: NDArray) -> int:
    return -1 if isinstance(array, Unset) else codes.STYPES.index(array.stype)


def context_of(array: NDArray) -> tuple[int, int]:
    return (0, 0) if isinstance(array, Unset) else codes.context_codes(array.context)
