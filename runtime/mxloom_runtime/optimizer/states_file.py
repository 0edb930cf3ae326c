"""The `.states` format: a header, a JSON index, and then the arrays as a `.params` list."""

from __future__ import annotations

import json
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.types import MismatchError
from mxloom_runtime.errors import MXNetError
from mxloom_runtime.ndarray import files
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.optimizer.base import Key, Optimizer, State
from mxloom_runtime.optimizer.description import describe, rebuild
from mxloom_runtime.saving import replacing

_MAGIC = b"MXLSTATE"
_VERSION = 1
_HEADER = struct.Struct("<8sQQ")
_FOREIGN = {
    (b"\x80", b"(dp", b"((dp", b"}q", b"(}q"): "a Python pickle",
    (b"pst0", b"\x04\x0b", b"\x05\x0b", b"\x04\x0c", b"\x05\x0c"): "Perl's Storable data",
}


@dataclass(frozen=True)
class Saved:
    state: State
    count: int | None
    master: NDArray | None


@dataclass(frozen=True)
class Snapshot:
    entries: dict[Key, Saved]
    num_update: int
    optimizer: Optimizer | None


def write(file: BinaryIO, snapshot: Snapshot) -> None:
    arrays: list[NDArray] = []

    def numbered(state: State) -> Any:
        if isinstance(state, list):
            return list(map(numbered, state))
        if state is not None:
            arrays.append(state)
        return state and len(arrays) - 1

    entries = [
        {"key": key, "count": s.count, "state": numbered(s.state), "master": numbered(s.master)}
        for key, s in snapshot.entries.items()
    ]
    optimizer = snapshot.optimizer and describe(snapshot.optimizer)
    index = {"num_update": snapshot.num_update, "optimizer": optimizer, "entries": entries}
    text = json.dumps(index).encode()
    file.write(_HEADER.pack(_MAGIC, _VERSION, len(text)) + text)
    files.write(file, arrays)


def read(file: BinaryIO, size: int, label: str, live: Optimizer) -> Snapshot:
    text = file.read(_index_length(file.read(_HEADER.size), size, label))
    arrays = files.read(file, size - _HEADER.size - len(text), f"the arrays of {label}")
    if not isinstance(arrays, list):
        raise MXNetError(f"{label}: the arrays of a states file have no names")

    def array(number: Any) -> NDArray | None:
        return None if number is None else arrays[_count(number)]

    try:
        index = json.loads(text)
        entries = {}
        for entry in index["entries"]:
            key, state, count = entry["key"], entry["state"], entry["count"]
            if not isinstance(key, int | str):
                raise ValueError(f"{key!r:.40} is no key")
            entries[key] = Saved(
                list(map(array, state)) if isinstance(state, list) else array(state),
                None if count is None else _count(count),
                array(entry["master"]),
            )
        optimizer = rebuild(index["optimizer"], live) if index["optimizer"] else None
        return Snapshot(entries, _count(index["num_update"]), optimizer)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        MismatchError,
        Failure,
    ) as error:
        raise MXNetError(
            f"{label}: the index is damaged ({type(error).__name__}: {error})"
        ) from None


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < 2**62:
        raise ValueError(f"{value!r:.40} is no count")
    return value


def _index_length(header: bytes, size: int, label: str) -> int:
    for starts, what in _FOREIGN.items():
        if header.startswith(starts):
            raise MXNetError(
                f"{label} is {what}, which is how MXNet saves optimizer states. Reading it could "
                "run any code, so mxloom does not. Load the parameters alone; the optimizer then "
                "starts afresh"
            )
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise MXNetError(f"{label} is no file of optimizer states")
    _, version, length = _HEADER.unpack(header)
    if version != _VERSION:
        raise MXNetError(f"{label} has format version {version}, which needs a newer mxloom")
    if length > size - _HEADER.size:
        raise MXNetError(f"{label} is cut short inside its index")
    return int(length)


def save(fname: str, snapshot: Snapshot) -> None:
    with replacing(fname) as file:
        write(file, snapshot)


def load(fname: str, live: Optimizer) -> Snapshot:
    with Path(fname).open("rb") as file:
        return read(file, os.fstat(file.fileno()).st_size, fname, live)
