"""Converts between Python's values and the tagged values of the C ABI."""

from __future__ import annotations

import ctypes
import itertools
import os
import struct
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

import numpy as np

from mxloom._api.errors import BY_KIND
from mxloom._support import library
from mxloom._support.objects import Object, Pin, wrap

DEFAULT, NONE, BOOL, INT, FLOAT, STRING, BYTES, LIST, MAP, OBJECT = range(10)
ARRAY, HOST_VALUE, HOST_OBJECT = 10, 11, 12
REQUIRED: Any = type("Required", (), {"__repr__": lambda _: "<required>"})()

VALUE = struct.Struct("=iiqq")
_REAL_VALUE = struct.Struct("=iiqd")
_ELEMENT_TYPES = tuple(
    map(np.dtype, ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool"))
)
_MAX_DEPTH = 60
_contexts = itertools.count(1)


class Encoder:
    """What it writes points into objects that it keeps alive."""

    def __init__(self) -> None:
        self._kept: list[object] = []
        self._lent: dict[int, Any] = {}

    def pack(self, values: Sequence[Any]) -> bytes:
        packed = b"".join([self._encode(value, 0) for value in values])
        library.link.lent.update(self._lent)
        self._lent.clear()
        return packed

    def lend(self, value: Any) -> bytes:
        context = next(_contexts)
        self._lent[context] = value
        return VALUE.pack(HOST_VALUE, library.link.host_id, 0, context)

    def address(self, data: bytes) -> int:
        pointer = ctypes.c_char_p(data)
        self._kept.append(pointer)
        return ctypes.c_int64.from_buffer(pointer).value

    def _items(self, values: Any, depth: int) -> int:
        if depth > _MAX_DEPTH:
            raise BY_KIND["value"]("an argument is nested too deeply, or contains itself")
        return self.address(b"".join([self._encode(value, depth + 1) for value in values]))

    def _encode(self, value: Any, depth: int) -> bytes:
        if isinstance(value, Object):
            self._kept.append(value)
            plain = VALUE.pack(OBJECT, 0, 0, value._handle or value._live_handle())
            if value._overrides is None:
                return plain
            return VALUE.pack(HOST_OBJECT, 0, 2, self.address(plain + self.lend(Pin(value))))
        if value is None or value is REQUIRED:
            return VALUE.pack(NONE if value is None else DEFAULT, 0, 0, 0)
        if isinstance(value, int):
            if not -(2**63) <= value < 2**63:
                raise BY_KIND["value"](f"{value} does not fit in 64 bits")
            return VALUE.pack(BOOL if isinstance(value, bool) else INT, 0, 0, value)
        if isinstance(value, float):
            return _REAL_VALUE.pack(FLOAT, 0, 0, value)
        if isinstance(value, str | bytes):
            tag, data = _text(value) if isinstance(value, str) else (BYTES, value)
            return VALUE.pack(tag, 0, len(data), self.address(data))
        if isinstance(value, list | tuple):
            return VALUE.pack(LIST, isinstance(value, tuple), len(value), self._items(value, depth))
        if isinstance(value, Mapping):
            flat = itertools.chain.from_iterable(value.items())
            return VALUE.pack(MAP, 0, len(value), self._items(flat, depth))
        if isinstance(value, np.ndarray):
            return self._array(value)
        plain_value = _plain(value)
        return self.lend(value) if plain_value is value else self._encode(plain_value, depth)

    def _array(self, array: np.ndarray[Any, Any]) -> bytes:
        dtype = array.dtype.newbyteorder("=")
        if dtype not in _ELEMENT_TYPES:
            if dtype.kind not in "iuf":
                raise BY_KIND["type"](f"an array of {array.dtype} holds no real numbers")
            is_whole = dtype.kind != "f" and array.max(initial=0) < 2**63
            dtype = np.dtype("int64" if is_whole else "float64")
        array = np.asarray(array, dtype, order="C")
        self._kept.append(array)
        parts = self._encode(array.shape, 0) + VALUE.pack(BYTES, 0, array.nbytes, array.ctypes.data)
        return VALUE.pack(ARRAY, _ELEMENT_TYPES.index(dtype), 2, self.address(parts))


def _text(text: str) -> tuple[int, bytes]:
    try:
        return STRING, text.encode()
    except UnicodeEncodeError:
        # A file name that is not UTF-8 goes as its bytes, which a path accepts.
        return BYTES, os.fsencode(text)


def _plain(value: Any) -> Any:
    """A simpler value that means the same, or else the value itself."""
    if isinstance(value, np.bool_ | np.integer):
        return value.item()
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, np.dtype):
        return value.name
    if isinstance(value, type) and issubclass(value, np.number | np.bool_ | int | float):
        return np.dtype(value).name
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bytearray | memoryview):
        return bytes(value)
    if isinstance(value, Sequence | MappingView | Set | map | filter | zip):
        return list(value)  # type: ignore[arg-type]
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    return np.from_dlpack(value) if hasattr(type(value), "__dlpack__") else value


def _unpack(address: int, count: int) -> Iterator[tuple[int, int, int, int]]:
    return VALUE.iter_unpack(ctypes.string_at(address, count * VALUE.size) if count else b"")


def decode_items(address: int, count: int) -> list[Any]:
    return [decode(*fields) for fields in _unpack(address, count)]


def decode(tag: int, detail: int, size: int, payload: int) -> Any:
    if tag == OBJECT:
        return wrap(library.link.own(payload), detail)
    if tag <= INT:
        return payload if tag == INT else bool(payload) if tag == BOOL else None
    if tag == FLOAT:
        return struct.unpack("=d", struct.pack("=q", payload))[0]
    if tag in (STRING, BYTES):
        data = bytes((ctypes.c_char * size).from_address(payload))
        return data.decode() if tag == STRING else data
    if tag == LIST:
        items = decode_items(payload, size)
        return tuple(items) if detail else items
    if tag == MAP:
        items = decode_items(payload, 2 * size)
        return dict(zip(items[::2], items[1::2], strict=True))
    if tag == HOST_VALUE:
        is_own = detail == library.link.host_id
        return ctypes.cast(payload, ctypes.py_object).value if is_own else None
    first, second = _unpack(payload, 2)
    if tag == HOST_OBJECT:
        library.release(first[3])
        return decode(*second).instance
    array = np.empty(decode(*first), _ELEMENT_TYPES[detail])
    ctypes.memmove(array.ctypes.data, second[3], second[2])
    return array
