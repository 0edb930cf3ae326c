"""Converts between the ABI's tagged values and Python's own."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from mxloom_runtime.abi import handles, native
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue, take_over
from mxloom_runtime.abi.sizes import ELEMENT_TYPES as ELEMENT_TYPES
from mxloom_runtime.abi.sizes import size_of
from mxloom_runtime.abi.wrappers import Anchor, ByHandle, Extended, Inherited

DEFAULT, NONE, BOOL, INT, FLOAT, STRING, BYTES, LIST, MAP, OBJECT, ARRAY = range(11)
HOST_VALUE, HOST_OBJECT = 11, 12

OMITTED: Any = type("Omitted", (), {"__repr__": "nothing".__str__})()

_VALUE = struct.Struct("=iiqq")
_REAL_VALUE = struct.Struct("=iiqd")
_STAND_INS = (Anchor, Inherited)
_MAX_DEPTH = 64
_MAX_ITEMS = 1 << 31


def _memory(address: int, size: int) -> Any:
    if size < 0:
        raise Failure(f"a value has the negative length {size}", kind="value")
    if size and not address:
        raise Failure(f"a value of {size} bytes has a null pointer", kind="value")
    return native.ffi.buffer(native.ffi.cast("char *", address), size) if size else b""


class Decoder:
    """Continues after a bad value, so that every host value is owned and later released."""

    def __init__(self) -> None:
        self._failure: tuple[str, str] | None = None
        self._is_endless = False

    def decode(self, address: int, count: int) -> list[Any]:
        values = self._items(address, count, 0)
        if self._failure:
            raise Failure(self._failure[0], kind=self._failure[1])
        return values

    def _items(self, address: int, count: int, depth: int) -> list[Any]:
        # Continuing in a list that holds itself twice would take exponential time.
        self._is_endless |= depth > _MAX_DEPTH
        if self._is_endless or count > _MAX_ITEMS:
            raise Failure("a value is too long or nested too deeply", kind="value")
        values = []
        for tag, detail, size, payload in _VALUE.iter_unpack(_memory(address, count * _VALUE.size)):
            try:
                values.append(self._value(tag, detail, size, payload, depth + 1))
            except Failure as failure:
                self._failure = self._failure or (str(failure), failure.kind)
                values.append(None)
        return values

    def _value(self, tag: int, detail: int, size: int, payload: int, depth: int) -> Any:
        if tag == OBJECT:
            target = handles.resolve(payload)
            return target.wrapper(None) if type(target) is Anchor else target
        if tag == INT:
            return payload
        if tag <= BOOL and tag >= 0:
            return OMITTED if tag == DEFAULT else None if tag == NONE else bool(payload)
        if tag == FLOAT:
            return struct.unpack("=d", struct.pack("=q", payload))[0]
        if tag == STRING:
            try:
                return str(_memory(payload, size), "utf-8")
            except UnicodeDecodeError as error:
                cause = f"a string is not UTF-8 at byte {error.start}"
                raise Failure(cause, kind="value") from None
        if tag == LIST:
            items = self._items(payload, size, depth)
            return tuple(items) if detail == 1 else items
        if tag == MAP:
            items = self._items(payload, 2 * size, depth)
            if not all(isinstance(key, int | str) for key in items[::2]):
                raise Failure("the keys of a map must be integers or strings", kind="type")
            return dict(zip(items[::2], items[1::2], strict=True))
        if tag == BYTES:
            return bytes(_memory(payload, size))
        if tag == HOST_VALUE:
            return take_over(detail, payload)
        if tag in (ARRAY, HOST_OBJECT) and size == 2:
            first, second = _VALUE.iter_unpack(_memory(payload, 2 * _VALUE.size))
            if tag == ARRAY:
                return _array(detail, self._value(*first, depth), second)  # type: ignore[call-arg]
            if second[0] == HOST_VALUE and first[0] == OBJECT:
                host_value = take_over(second[1], second[3])
                target = handles.resolve(first[3])
                return target.wrapper(host_value) if type(target) is Anchor else target
        raise Failure(f"a value with tag {tag} and size {size} is malformed", kind="value")


def _array(element_type: int, shape: Any, data: tuple[int, ...]) -> Any:
    tag, _, size, address = data
    if not 0 <= element_type < len(ELEMENT_TYPES):
        raise Failure(f"{element_type} is no element type", kind="value")
    if not isinstance(shape, list | tuple) or any(type(n) is not int or n < 0 for n in shape):
        raise Failure("an array's shape must be a list of lengths", kind="value")
    dtype = ELEMENT_TYPES[element_type]
    if tag != BYTES or size != math.prod(shape) * dtype.itemsize:
        raise Failure(f"{size} bytes are no {dtype} array of shape ", tuple(shape), kind="value")
    try:
        return np.frombuffer(_memory(address, size), dtype).reshape(shape).copy()
    except (ValueError, MemoryError) as error:
        raise Failure(f"an array cannot be taken over: {error}", kind="value") from None


class Encoder:
    """What it writes points into `memory`, which must outlive the host's reading of it."""

    def __init__(self, class_id: Callable[[type], int]) -> None:
        self.memory: list[object] = []
        self._class_id = class_id
        self._issued: list[int] = []

    def take_back(self) -> None:
        """Releases the handles of values that never reached a host."""
        while self._issued:
            handles.release(self._issued.pop())

    def address(self, data: Any) -> int:
        self.memory.append(data)
        return int(native.ffi.cast("intptr_t", native.ffi.from_buffer(data)))

    def items(self, values: Sequence[Any]) -> int:
        return self.address(b"".join(map(self.encode, values)))

    def encode(self, value: Any) -> bytes:
        if value is None:
            return _VALUE.pack(NONE, 0, 0, 0)
        if isinstance(value, int):
            if not -(2**63) <= value < 2**63:
                raise Failure(f"the result {value} does not fit in 64 bits", kind="value")
            return _VALUE.pack(BOOL if isinstance(value, bool) else INT, 0, 0, value)
        if isinstance(value, float):
            return _REAL_VALUE.pack(FLOAT, 0, 0, value)
        if isinstance(value, str):
            text = value.encode(errors="replace")
            return _VALUE.pack(STRING, 0, len(text), self.address(text))
        if isinstance(value, list | tuple):
            return _VALUE.pack(LIST, isinstance(value, tuple), len(value), self.items(value))
        if isinstance(value, dict):
            flat = [item for pair in value.items() for item in pair]
            return _VALUE.pack(MAP, 0, len(value), self.items(flat))
        if isinstance(value, bytes | memoryview):
            return _VALUE.pack(BYTES, 0, len(value), self.address(value))
        if isinstance(value, np.ndarray):
            return self._array(value)
        if isinstance(value, HostValue):
            self.memory.append(value)
            return _VALUE.pack(HOST_VALUE, value.host, 0, value.context)
        if isinstance(value, Extended) and value.anchor:
            return _VALUE.pack(HOST_OBJECT, 0, 2, self.items([value.anchor, value.host_value]))
        if isinstance(value, np.bool_ | np.integer | np.floating):
            return self.encode(float(value) if isinstance(value, np.floating) else value.item())
        if isinstance(value, datetime) and value.tzinfo:
            return self.encode(datetime.isoformat(value, timespec="microseconds"))
        if type(value) is ByHandle:
            value = value.instance
        class_id = self._class_id(value.cls if type(value) in _STAND_INS else type(value))
        self._issued.append(handle := handles.issue(value))
        return _VALUE.pack(OBJECT, class_id, size_of(value), handle)

    def _array(self, array: Any) -> bytes:
        if array.dtype.kind in "OSTU":
            return self.encode(array.tolist())
        self.memory.append(array)  # The host may borrow this buffer until it has read it.
        dtype = array.dtype if array.dtype in ELEMENT_TYPES else _element_type_for(array)
        data = memoryview(np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8))  # type: ignore[arg-type]
        return _VALUE.pack(ARRAY, ELEMENT_TYPES.index(dtype), 2, self.items([array.shape, data]))


def _element_type_for(array: Any) -> np.dtype[Any]:
    """The narrowest element type that loses nothing."""
    dtype: np.dtype[Any] = array.dtype.newbyteorder("=")
    if dtype in ELEMENT_TYPES:
        return dtype
    if dtype.kind not in "iu":
        raise Failure(f"an array of {dtype} cannot reach other languages", kind="type")
    if (largest := int(array.max(initial=0))) >= 2**63:
        raise Failure(f"the element {largest} does not fit in a signed integer", kind="value")
    return np.dtype(np.int32 if dtype.itemsize < 4 else np.int64)
