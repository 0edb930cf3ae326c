"""The small helpers that libraries import from `mxnet.base`."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mxloom._api.errors import MXNetError, UnimplementedError

__all__ = [
    "NDArrayHandle",
    "NotImplementedForSymbol",
    "NotSupportedForSparseNDArray",
    "_Null",
    "_as_list",
    "classproperty",
    "data_dir",
    "data_dir_default",
    "integer_types",
    "mx_real_t",
    "numeric_types",
    "py_str",
    "string_types",
    "with_metaclass",
]

NotImplementedForSymbol, NotSupportedForSparseNDArray = UnimplementedError, MXNetError
NDArrayHandle = ctypes.c_void_p
"""Libraries import it. Callbacks here get arrays, and never such a pointer."""
integer_types = (int, np.int32, np.int64)
numeric_types = (float, int, np.generic)
string_types = (str,)
mx_real_t = np.float32
_Null = None
"""An argument that was left out."""


def py_str(text: str | bytes) -> str:
    return text.decode() if isinstance(text, bytes) else text


def data_dir_default() -> str:
    return str(Path.home() / ".mxnet")


def data_dir() -> str:
    """The folder of downloaded models and data sets, which `MXNET_HOME` can name."""
    return os.environ.get("MXNET_HOME", data_dir_default())


def _as_list(obj: Any) -> Any:
    return obj if isinstance(obj, list | tuple) else [obj]


def with_metaclass(meta: type, *bases: type) -> Any:
    """A base class that has this metaclass."""
    return meta("Base", bases, {})


class classproperty:  # noqa: N801
    """A read-only property of a class."""

    def __init__(self, func: Callable[[type], Any]) -> None:
        self._getter = getattr(func, "__func__", func)

    def __get__(self, instance: object, owner: type) -> Any:
        return self._getter(owner)
