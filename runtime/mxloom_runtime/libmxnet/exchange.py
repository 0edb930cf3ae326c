"""Arrays to and from other libraries, by DLPack, and other processes, by a file descriptor."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_int, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

import numpy as np

from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.libmxnet import arrays, codes

_CPU = 1
_KINDS = {0: "int", 1: "uint", 2: "float", 6: "bool"}
# NumPy 1.23's deleter needs the GIL, and does not take it.
_Deleter = ctypes.PYFUNCTYPE(None, c_void_p)


class _ManagedTensor(ctypes.Structure):
    _fields_ = (
        *(("data", c_void_p), ("device_type", c_int), ("device_id", c_int), ("rank", c_int)),
        *(("kind", c_uint8), ("bits", c_uint8), ("lanes", c_uint16)),
        *(("shape", POINTER(c_int64)), ("strides", POINTER(c_int64)), ("offset", c_uint64)),
        *(("owner", c_void_p), ("deleter", c_void_p)),
    )


def _python_function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.PYFUNCTYPE(result, *parameters)((name, ctypes.pythonapi))


def to_dlpack(array: NDArray) -> int:
    capsule = array.shared_memory().__dlpack__()
    pointer_of = _python_function(
        "PyCapsule_GetPointer", c_void_p, ctypes.py_object, ctypes.c_char_p
    )
    tensor: int = pointer_of(capsule, b"dltensor")
    # The caller now owns the tensor.
    _python_function("PyCapsule_SetDestructor", c_int, ctypes.py_object, c_void_p)(capsule, None)
    return tensor


def delete_dlpack(tensor: int) -> None:
    if tensor and (deleter := _ManagedTensor.from_address(tensor).deleter):
        _Deleter(deleter)(tensor)


def from_dlpack(tensor: int, is_transient: bool = False) -> NDArray:
    if not tensor:
        raise MXNetError("the tensor is a null pointer")
    described = _ManagedTensor.from_address(tensor)
    if is_transient:
        described = _ManagedTensor.from_buffer_copy(described)
    name = f"{_KINDS.get(described.kind)}{described.bits}"
    name = "bool" if name in ("uint1", "bool8") else name
    known = {dtype.name: dtype for dtype in ELEMENT_TYPES}
    if described.device_type != _CPU or described.lanes != 1 or name not in known:
        raise MXNetError("only a tensor on a CPU, with one of MXNet's dtypes, can be taken")
    shape = tuple(described.shape[: described.rank]) if described.rank else ()
    creation.checked_shape(shape)
    values = arrays.memory_at((described.data or 0) + described.offset, shape, known[name])
    if described.strides and values.size:
        strides = zip(shape, described.strides[: len(shape)], values.strides, strict=True)
        if any(length > 1 and given * values.itemsize != own for length, given, own in strides):
            raise MXNetError("only a contiguous, row-major tensor can be taken")
    owner = values if values.base is None else values.base
    weakref.finalize(owner, _delete, described).atexit = False
    return NDArray(values, HOST)


def _delete(described: _ManagedTensor) -> None:
    delete_dlpack(ctypes.addressof(described))


def to_shared_memory(array: NDArray) -> tuple[int, int]:
    """A copy of the present elements, whose descriptor stays open as long as the array lives."""
    descriptor = os.memfd_create("mxloom")
    weakref.finalize(array, os.close, descriptor)
    with open(descriptor, "wb", closefd=False) as file:
        file.write(np.ascontiguousarray(array.to_array()).data)
    return os.getpid(), descriptor


def from_shared_memory(descriptor: int, shape: Sequence[int], dtype: int) -> NDArray:
    """Takes over the descriptor."""
    creation.checked_shape(tuple(shape))
    values = np.empty(shape, codes.dtype(dtype))
    with open(descriptor, "rb") as file:
        if (size := os.fstat(descriptor).st_size) < values.nbytes:
            raise MXNetError(f"the shared memory has {size} bytes, not {values.nbytes}")
        file.seek(0)
        file.readinto(values.reshape(-1).view(np.uint8).data)
    return NDArray(values, Context("cpu_shared", 0))
