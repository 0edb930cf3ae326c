"""The helpers of `mxnet.base` with which libraries call C code of their own."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np

__all__ = [
    "c_array",
    "c_array_buf",
    "c_str",
    "c_str_array",
    "ctypes2buffer",
    "ctypes2numpy_shared",
    "mx_float",
    "mx_float_p",
    "mx_int",
    "mx_uint",
]

mx_float, mx_int, mx_uint = ctypes.c_float, ctypes.c_int, ctypes.c_uint
mx_float_p = ctypes.POINTER(mx_float)


def c_str(string: str) -> ctypes.c_char_p:
    return ctypes.c_char_p(string.encode())


def c_array(ctype: Any, values: Sequence[Any]) -> Any:
    return (ctype * len(values))(*values)


def c_str_array(strings: Sequence[str]) -> Any:
    return c_array(ctypes.c_char_p, [each.encode() for each in strings])


def c_array_buf(ctype: Any, buf: Any) -> Any:
    """An array that shares the memory of a buffer."""
    return (ctype * len(buf)).from_buffer(buf)


def ctypes2buffer(cptr: Any, length: int) -> bytearray:
    return bytearray(ctypes.string_at(cptr, length))


def ctypes2numpy_shared(cptr: Any, shape: Sequence[int]) -> Any:
    """A NumPy array that shares the memory at a typed pointer."""
    return np.ctypeslib.as_array(cptr, tuple(shape))
