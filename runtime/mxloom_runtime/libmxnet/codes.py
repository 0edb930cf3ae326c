"""The numbers and flat lists by which the C API gives types, devices and shapes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.shapes import Shape

T = TypeVar("T")

STYPES = ("default", "row_sparse", "csr")
_REQUESTS = ("null", "write", "write", "add")
_DEVICE_TYPES = {1: "cpu", 2: "gpu", 3: "cpu_pinned", 5: "cpu_shared"}
_DEVICE_CODES = {name: code for code, name in _DEVICE_TYPES.items()}


def _chosen(noun: str, code: int, choices: Sequence[T]) -> T:
    if not 0 <= code < len(choices):
        raise BadValueError(f"mxloom has no {noun} with the code {code}")
    return choices[code]


def dtype(code: int) -> DType:
    return _chosen("dtype", code, ELEMENT_TYPES)


def dtype_code(value: DType | None) -> int:
    return -1 if value is None else ELEMENT_TYPES.index(value)


def stype(code: int) -> str:
    return _chosen("storage type", code, STYPES)


def request(code: int) -> str:
    return _chosen("gradient request", code, _REQUESTS)


def context(device_type: int, device_id: int) -> Context:
    if device_type not in _DEVICE_TYPES or device_id < 0:
        raise BadValueError(f"there is no device {device_id} of the type {device_type}")
    return Context(_DEVICE_TYPES[device_type], device_id)


def context_codes(value: Context) -> tuple[int, int]:
    return _DEVICE_CODES[value.device_type], value.device_id


def context_from_text(text: str) -> Context:
    name, _, number = text.removesuffix(")").partition("(")
    if name not in _DEVICE_CODES or not number.isdecimal():
        raise BadValueError(f"'{text}' is no context; write it like cpu(0)")
    return Context(name, int(number))


def shapes(offsets: Sequence[int], dims: Sequence[int]) -> list[Shape]:
    """Each shape is the part of `dims` between two neighbouring offsets."""
    if any(start < 0 or start > stop for start, stop in pairwise(offsets)):
        raise BadValueError(f"the offsets of the shapes must ascend, but they are {offsets}")
    return [tuple(dims[start:stop]) for start, stop in pairwise(offsets)]


def named_shapes(
    names: Sequence[str], offsets: Sequence[int], dims: Sequence[int]
) -> dict[str, Shape]:
    return dict(zip(names, shapes(offsets, dims), strict=True))
