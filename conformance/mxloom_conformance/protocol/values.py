"""Values on the wire."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

ELEMENT_TYPES = ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TIMES = range(-62_135_596_800 * 10**6, 253_402_300_800 * 10**6)
"""The years 1 to 9999."""


@dataclass(frozen=True)
class Handle:
    """A reference to an object in the driver."""

    number: int


@dataclass(frozen=True)
class Overrides:
    """A constructor's receiver, which asks for an instance of a subclass."""

    methods: Mapping[str, Callable[..., Any]]
    """The overrides by key. Each takes the instance as its first argument."""


@dataclass(frozen=True)
class Holding:
    """A callback whose closure also refers to some objects."""

    function: Callable[..., Any]
    objects: tuple[Handle, ...]


def encode(value: object, number_callback: Callable[[Callable[..., Any]], int]) -> Any:
    match value:
        case None | bool() | int() | str():
            return value
        case Handle(number):
            return {"object": number}
        case Overrides(methods):
            return {"overrides": {key: encode(f, number_callback) for key, f in methods.items()}}
        case Holding(function, objects):
            holds = encode(objects, number_callback)
            return {"callback": number_callback(function), "holds": holds}
        case float():
            return {"float": struct.pack(">d", value).hex()}
        case list() | tuple():
            return [encode(item, number_callback) for item in value]
        case np.ndarray():
            data = value.astype(value.dtype.newbyteorder("<")).tobytes()
            return {"array": value.dtype.name, "shape": list(value.shape), "data": data.hex()}
        case Mapping():
            return {"map": [encode(pair, number_callback) for pair in value.items()]}
        case bytes():
            return {"bytes": value.hex()}
        case datetime():
            return {"time": (value - _EPOCH) // timedelta(microseconds=1)}
        case Path():
            return str(value)
        case _ if callable(value):
            return {"callback": number_callback(value)}
    raise TypeError(f"the protocol has no form for {value!r}")


def decode(wire: object, find_object: Callable[[int], object]) -> Any:
    """Raises ValueError for anything that is not a value."""
    match wire:
        case None | bool() | int() | str():
            return wire
        case list():
            return [decode(item, find_object) for item in wire]
        case {"object": int(number)}:
            return find_object(number)
        case {"array": str(name), "shape": list(shape), "data": str(data)} if (
            name in ELEMENT_TYPES and all(type(size) is int and size >= 0 for size in shape)
        ):
            dtype = np.dtype(name).newbyteorder("<")
            return np.frombuffer(bytes.fromhex(data), dtype).reshape(shape)
        case {"float": str(bits)} if len(raw := bytes.fromhex(bits)) == 8:
            return struct.unpack(">d", raw)[0]
        case {"map": list(pairs)} if all(map(_is_pair, pairs)):
            return {decode(key, find_object): decode(item, find_object) for key, item in pairs}
        case {"time": int(microseconds)} if microseconds in _TIMES:
            return _EPOCH + timedelta(microseconds=microseconds)
        case {"bytes": str(data)}:
            return bytes.fromhex(data)
    raise ValueError(f"{wire!r} is not a value")


def _is_pair(wire: object) -> bool:
    return isinstance(wire, list) and len(wire) == 2 and isinstance(wire[0], int | str)
