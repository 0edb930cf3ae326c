"""The `.states` format: a header, a JSON index, and then the arrays as a `.params` list."""

from __future__ import annotations

import json
import os
import struct
import weakref
from pathlib import Path
from typing import Any, BinaryIO

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.types import MismatchError
from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import json_text, pickles
from mxloom_runtime.formats.params import LFS_POINTER
from mxloom_runtime.formats.saving import is_in_group, open_saved, replacing
from mxloom_runtime.training.optimizer import pickled_states
from mxloom_runtime.training.optimizer.base import Optimizer, State
from mxloom_runtime.training.optimizer.description import describe, rebuild
from mxloom_runtime.training.optimizer.snapshot import Saved, Snapshot, checked_count

_MAGIC = b"MXLSTATE"
_VERSION = 1
_HEADER = struct.Struct("<8sQQ")
_STORABLE = (b"pst0", b"\x04\x0b", b"\x05\x0b", b"\x04\x0c", b"\x05\x0c")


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
    json_text.require_size(len(text), "the index of the states")
    file.write(_HEADER.pack(_MAGIC, _VERSION, len(text)) + text)
    files.write(file, arrays)


def read(file: BinaryIO, size: int, label: str, live: Optimizer) -> Snapshot:
    """Also reads MXNet's own files."""
    if (header := file.read(_HEADER.size)).startswith(pickles.SIGNATURES):
        file.seek(0)
        return pickled_states.read(file, size, label, live)
    text = file.read(_index_length(header, size, label))
    arrays = files.read(file, size - _HEADER.size - len(text), f"the arrays of {label}")
    if not isinstance(arrays, list):
        raise MXNetError(f"{label}: the arrays of a states file have no names")

    # Each may be used once, or a short index could request many copies of a large array.
    unused = dict(enumerate(arrays))

    def array(number: Any) -> NDArray | None:
        if number is not None and checked_count(number) not in unused:
            raise ValueError(f"array {number} is missing, or is used twice")
        return None if number is None else unused.pop(number)

    index = json_text.parse(text, f"the index of {label}")
    try:
        entries = {}
        for entry in index["entries"]:
            key, state, count = entry["key"], entry["state"], entry["count"]
            if not isinstance(key, int | str):
                raise ValueError(f"{key!r:.40} is no key")
            entries[key] = Saved(
                list(map(array, state)) if isinstance(state, list) else array(state),
                None if count is None else checked_count(count),
                master := array(entry["master"]),
                spare=True,
            )
            if master and (master.stype, master.dtype.name) != ("default", "float32"):
                raise ValueError(f"the master copy of {key!r:.40} is no dense float32 array")
        optimizer = rebuild(index["optimizer"], live) if index["optimizer"] else None
        return Snapshot(entries, checked_count(index["num_update"]), optimizer)
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        MismatchError,
        Failure,
    ) as error:
        raise MXNetError(
            f"{label}: the index is damaged ({type(error).__name__}: {error})"
        ) from None


def _index_length(header: bytes, size: int, label: str) -> int:
    if header.startswith(_STORABLE):
        raise MXNetError(
            f"{label} is Perl's Storable data, which is how AI::MXNet saves optimizer states, and "
            "which mxloom does not read. Load the parameters alone; the optimizer then starts "
            "afresh"
        )
    if header.startswith(b"version "):
        raise MXNetError(f"{label} {LFS_POINTER}")
    if len(header) < _HEADER.size or not header.startswith(_MAGIC):
        raise MXNetError(f"{label} is no file of optimizer states")
    _, version, length = _HEADER.unpack(header)
    if version != _VERSION:
        raise MXNetError(f"{label} has format version {version}, which needs a newer mxloom")
    if length > size - _HEADER.size:
        raise MXNetError(f"{label} is cut short inside its index")
    json_text.require_size(length, f"the index of {label}")
    return int(length)


_saved_alone: dict[Path, tuple[weakref.ref[Optimizer], int | None]] = {}


def save(fname: str, snapshot: Snapshot) -> None:
    with replacing(fname) as file:
        write(file, snapshot)
    _saved_alone.pop(path := Path(fname).resolve(), None)
    if snapshot.taken_from and not is_in_group():
        _saved_alone[path] = weakref.ref(snapshot.taken_from), snapshot.num_update


def awaits_parameters(fname: str, old_parameters: str) -> bool:
    """Whether this process saved the file by a call of its own, and has not trained since."""
    if not (saved := _saved_alone.get(Path(fname).resolve())):
        return False
    if optimizer := saved[0]():
        return optimizer.num_update == saved[1]
    return Path(fname).stat().st_mtime_ns > Path(old_parameters).stat().st_mtime_ns


def load(fname: str, live: Optimizer) -> Snapshot:
    with open_saved(fname) as file:
        return read(file, os.fstat(file.fileno()).st_size, fname, live)
