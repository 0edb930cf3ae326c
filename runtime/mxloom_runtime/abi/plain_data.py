"""Plain data as bytes: JSON, followed by the contents of arrays, which the JSON points into.

Anything else in the data becomes a numbered reference, so no class is named and no code is run.
"""

from __future__ import annotations

import json
import re
import struct
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi.callbacks import Callback, HostFunction
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure

VERSION = 1

_MAGIC = b"\x89OBJ"
# The magic, the version, the CRC-32 of all that follows the header, and the length of the JSON.
_HEADER = struct.Struct("<4sIIQ")
_ARRAY_KINDS = "biufcSU"
_SEQUENCES: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MUTABLE: dict[str, Any] = {"list": list, "dict": dict, "Counter": Counter}


def pack(value: Any) -> tuple[bytes, list[Any]]:
    """The bytes, and the objects that they refer to by position."""
    writer = _Writer()
    text = json.dumps(writer.write(value), separators=(",", ":")).encode()
    checksum = zlib.crc32(text)
    for blob in writer.blobs:
        checksum = zlib.crc32(blob, checksum)
    header = _HEADER.pack(_MAGIC, VERSION, checksum, len(text))
    return b"".join([header, text, *writer.blobs]), writer.references


def unpack(data: bytes, references: Sequence[Any]) -> Any:
    """Bytes that have the right checksum but the wrong contents can raise any exception."""
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise Failure("these bytes are no serialized object", kind="value")
    _, version, checksum, length = _HEADER.unpack_from(data)
    if version != VERSION:
        cause = f"the object was saved in format {version}, and this version reads {VERSION}"
        raise Failure(f"{cause}; upgrade the library", kind="value")
    body = memoryview(data)[_HEADER.size :]
    if zlib.crc32(body) != checksum:
        raise Failure("the serialized object is damaged or cut short", kind="value")
    return _Reader(body[length:], references).read(json.loads(bytes(body[:length])))


class _Writer:
    def __init__(self) -> None:
        self.blobs: list[Any] = []
        self.references: list[Any] = []
        self._size = 0
        self._positions: dict[int, int] = {}
        # By id. Holds the objects, so that a temporary cannot reuse one's id.
        self._mutable: dict[int, tuple[int, Any]] = {}

    def write(self, value: Any) -> Any:
        cls = type(value)
        if value is None or cls in (bool, int, float, str):
            return value
        if cls in _MUTABLE.values() or cls is np.ndarray:
            if id(value) in self._mutable:
                return ["same", self._mutable[id(value)][0]]
            self._mutable[id(value)] = len(self._mutable), value
        if cls in (dict, Counter):
            return [cls.__name__, *(self.write(part) for pair in value.items() for part in pair)]
        if cls is list or cls in _SEQUENCES.values():
            return [cls.__name__, *map(self.write, value)]
        return self._leaf(value)

    def _leaf(self, value: Any) -> Any:
        cls = type(value)
        if cls is np.ndarray and value.dtype.kind in _ARRAY_KINDS:
            flat = np.ascontiguousarray(value).reshape(-1)
            return ["array", value.dtype.str, value.shape, *self._blob(flat.view(np.uint8).data)]
        if isinstance(value, np.generic) and value.dtype.kind in _ARRAY_KINDS:
            return ["scalar", self.write(np.asarray(value))]
        if isinstance(value, np.dtype) and value.kind in _ARRAY_KINDS:
            return ["dtype", value.str]
        if cls is bytes:
            return ["bytes", *self._blob(value)]
        if cls is range:
            return ["range", value.start, value.stop, value.step]
        if cls is re.Pattern and isinstance(value.pattern, str):
            return ["pattern", value.pattern, value.flags]
        if cls is HostFunction:
            return ["function", value.signature.title, self.write(value.target)]
        if id(value) not in self._positions:
            self._positions[id(value)] = len(self.references)
            self.references.append(value)
        return ["reference", self._positions[id(value)]]

    def _blob(self, data: Any) -> tuple[int, int]:
        self.blobs.append(data)
        self._size += len(data)
        return self._size - len(data), self._size


class _Reader:
    def __init__(self, blobs: memoryview, references: Sequence[Any]) -> None:
        self._blobs, self._references = blobs, references
        self._mutable: list[Any] = []
        self._end = 0

    def read(self, node: Any) -> Any:
        match node:
            case None | bool() | int() | float() | str():
                return node
            case [str(tag), *items] if tag in _SEQUENCES:
                return _SEQUENCES[tag](map(self.read, items))
            case [str(tag), *items] if tag in _MUTABLE:
                return self._container(_MUTABLE[tag](), items)
            case ["same", int(position)]:
                return self._mutable[position]
            case ["reference", int(position)]:
                return self._references[position]
        return self._leaf(node)

    def _blob(self, start: int, stop: int) -> memoryview:
        """Blobs may not overlap, so that a small input cannot expand into a large output."""
        if not self._end == start <= stop <= len(self._blobs):
            raise ValueError("an array lies outside the data")
        self._end = stop
        return self._blobs[start:stop]

    def _container(self, container: Any, items: list[Any]) -> Any:
        self._mutable.append(container)
        values = list(map(self.read, items))
        if isinstance(container, list):
            container += values
        else:
            dict.update(container, zip(values[::2], values[1::2], strict=True))
        return container

    def _leaf(self, node: Any) -> Any:
        match node:
            case ["array", str(name), list(shape), int(start), int(stop)]:
                dtype, data = _dtype(name), self._blob(start, stop)
                self._mutable.append(np.frombuffer(data, dtype).reshape(shape).copy())
                return self._mutable[-1]
            case ["scalar", array]:
                return self.read(array)[()]
            case ["dtype", str(name)]:
                return _dtype(name)
            case ["bytes", int(start), int(stop)]:
                return bytes(self._blob(start, stop))
            case ["range", int(start), int(stop), int(step)]:
                return range(start, stop, step)
            case ["pattern", str(pattern), int(flags)]:
                return re.compile(pattern, flags & ~re.DEBUG)
            case ["function", str(name), target] if isinstance(catalog.types.get(name), Callback):
                return catalog.types[name].convert(self.read(target))
        raise ValueError(f"{node!r:.40} is no value")


def _dtype(name: str) -> np.dtype[Any]:
    if not re.fullmatch(f"[<>|][{_ARRAY_KINDS}][0-9]+", name):
        raise ValueError(f"{name!r:.40} is no element type")
    return np.dtype(name)
