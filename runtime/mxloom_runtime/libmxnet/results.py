"""Writes a function's results through the caller's pointers.

Strings and lists stay valid until the same thread calls the same function again.
"""

from __future__ import annotations

import array
import ctypes
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import handles, native
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.generated.libmxnet import HANDLES
from mxloom_runtime.libmxnet.signature import Function, Result

_WORD = "Q"
_TYPE_CODES = {"bool": "B", "int": "i", "u32": "I", "i64": "q", "float": "f"}

Place = tuple[int, int]
"""The addresses of a result and of its length."""


class Lasting(tuple[Any, ...]):
    """A list of numbers or strings whose C form stays valid for as long as it is itself kept."""

    address = 0
    memory: list[Any]


class _Delivered(threading.local):
    def __init__(self) -> None:
        self.memory: dict[str, list[Any]] = {}


_delivered = _Delivered()


def places(function: Function, addresses: Sequence[int]) -> list[Place]:
    remaining, found = iter(addresses), []
    for result in function.results:
        value = next(remaining)
        count = next(remaining) if result.count_type else value
        if not (value and count) and (not result.is_optional or result.mode == "inout"):
            raise BadValueError(f"the place for the result '{result.name}' is a null pointer")
        found.append((value, count))
    return found


def deliver(function: Function, to: Sequence[Place], answer: Any) -> None:
    memory: list[Any] = []
    answers = answer if len(to) > 1 else (answer,)
    for result, (place, count_place), value in zip(function.results, to, answers, strict=True):
        if not place or (value is None and (result.mode == "inout" or result.is_optional)):
            continue
        try:
            if result.count_type and count_place:
                _store(count_place, _packed(result.count_type, [_length(value)]))
            _store(place, _encoded(result, value, memory))
        except OverflowError:
            cause = "does not fit this function's C type; call its 64-bit variant"
            raise MXNetError(f"the result '{result.name}' {cause}") from None
    if memory:
        _delivered.memory[function.name] = memory


def _length(value: Any) -> int:
    return 0 if value is None else len(value)


def _packed(type_: str, numbers: Iterable[Any]) -> array.array[Any]:
    return array.array(_TYPE_CODES.get(type_, _WORD), numbers)


def _store(place: int, numbers: array.array[Any]) -> None:
    native.ffi.memmove(native.ffi.cast("void *", place), numbers, len(numbers) * numbers.itemsize)


def _encoded(result: Result, value: Any, memory: list[Any]) -> array.array[Any]:
    if result.mode == "fill":
        return _packed(result.type, [_item(result.type, each, memory) for each in value])
    if result.depth:
        return _packed("pointer", [address_of_list(result.type, value, memory, result.depth)])
    return _packed(result.type, [_item(result.type, value, memory)])


def _item(type_: str, value: Any, memory: list[Any]) -> Any:
    if value is None:
        return 0
    if type_ in HANDLES:
        return handles.issue(value)
    if type_ in ("string", "bytes"):
        memory.append(data := value.encode() if isinstance(value, str) else value)
        return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value
    return value


def address_of_list(type_: str, items: Any, memory: list[Any], depth: int = 1) -> int:
    """Makes a C array, which lives as long as `memory`. Each handle in it is a new reference."""
    if isinstance(items, np.ndarray):
        memory.append(items)
        return items.ctypes.data
    if isinstance(items, Lasting):
        if not items.address:
            own: list[Any] = []
            address = address_of_list(type_, tuple(items), own)
            # If two threads race here, the first wins.
            items.address = vars(items).setdefault("memory", [address, own])[0]
        return items.address
    if depth > 1:
        type_, words = "pointer", [address_of_list(type_, each, memory) for each in items]
    else:
        words = [_item(type_, each, memory) for each in items]
    # The final zero gives even an empty list an address.
    memory.append(packed := _packed(type_, [*words, 0]))
    return packed.buffer_info()[0]
