"""Arrays that share their memory with NumPy, or through DLPack with any other library."""

from __future__ import annotations

from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from mxloom._api.context import cpu
from mxloom._api.errors import InvalidValueError
from mxloom._api.nd_ndarray import NDArray, array, zeros
from mxloom._support import library

__all__ = ["from_dlpack", "from_numpy", "to_dlpack_for_read", "to_dlpack_for_write"]


_locked: WeakValueDictionary[int, Any] = WeakValueDictionary()
"""The NumPy arrays that `from_numpy` has made read-only."""


class _Writable:
    """Holds an array, and shows NumPy its memory as writable."""

    def __init__(self, values: Any) -> None:
        self._values = values
        interface = values.__array_interface__
        self.__array_interface__ = {**interface, "data": (interface["data"][0], False)}


class _Capsule:
    def __init__(self, capsule: Any) -> None:
        self._capsule = capsule

    def __dlpack__(self, **_: Any) -> Any:
        return self._capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()


def _sharing(values: Any) -> NDArray:
    if not (values.flags.c_contiguous and values.flags.aligned and values.dtype.isnative):
        raise InvalidValueError("only a C-contiguous array can share its memory")
    result = zeros(1, cpu(), values.dtype)
    library.link.find(result._handle).adopt_memory(np.asarray(_Writable(values)))
    return result


def from_numpy(ndarray: Any, zero_copy: bool = True) -> NDArray:
    """An array of the same dtype. With `zero_copy` it shares the memory, and makes `ndarray`
    read-only, since autograd cannot see a write through it. A read-only array is copied.
    """
    if not (zero_copy and (ndarray.flags.writeable or id(ndarray) in _locked)):
        return array(ndarray, cpu(), ndarray.dtype)
    result = _sharing(ndarray)
    ndarray.flags.writeable, _locked[id(ndarray)] = False, ndarray
    return result


def from_dlpack(dlpack: Any) -> NDArray:
    """An array that shares the CPU memory of a capsule, or of anything with `__dlpack__`."""
    return _sharing(
        np.from_dlpack(_Capsule(dlpack.__dlpack__() if hasattr(dlpack, "__dlpack__") else dlpack))
    )


def to_dlpack_for_read(data: NDArray) -> Any:
    """A DLPack capsule that shares the array's memory."""
    return data.to_dlpack_for_read()


def to_dlpack_for_write(data: NDArray) -> Any:
    """A DLPack capsule that shares the array's memory."""
    return data.to_dlpack_for_write()
