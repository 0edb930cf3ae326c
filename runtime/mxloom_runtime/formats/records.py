"""RecordIO files, their indices, and the header of an image record (DATA-1, DATA-2)."""

from __future__ import annotations

import os
import struct
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.formats.params import LFS_POINTER

MAX_RECORD_BYTES = (1 << 29) - 1

Key = int | str
Header = tuple[int, float | Array, int, int]
"""The number of labels if there is an array of them, the label, and two ids."""

_MAGIC = struct.pack("<I", 0xCED7230A)
_FRAME = struct.Struct("<4sI")
_WHOLE, _FIRST, _MIDDLE, _LAST = range(4)
_HEADER = struct.Struct("<Ifqq")


def framed(record: bytes) -> bytes:
    """A record as it is stored. It is split wherever it holds the magic number, aligned."""
    if len(record) > MAX_RECORD_BYTES:
        raise MXNetError(f"a record must be smaller than 512 MiB, not {len(record)} bytes")
    parts, start, found = [], 0, record.find(_MAGIC)
    while found >= 0:
        if found % 4 == 0:
            parts.append(record[start:found])
            start = found + 4
        found = record.find(_MAGIC, found + 1)
    parts.append(record[start:])
    kinds = [_FIRST, *[_MIDDLE] * (len(parts) - 2), _LAST] if parts[1:] else [_WHOLE]
    return b"".join(
        _FRAME.pack(_MAGIC, kind << 29 | len(part)) + part + bytes(-len(part) % 4)
        for kind, part in zip(kinds, parts, strict=True)
    )


class RecordFile:
    """Reads at explicit offsets, so that threads and forked processes can share it."""

    def __init__(self, path: str) -> None:
        self.path, self._absolute = path, str(Path(path).absolute())
        self._descriptor: int | None = None
        self._opened()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_descriptor": None}

    def _opened(self) -> int:
        if self._descriptor is None:
            with Path(self._absolute).open("rb") as file:
                self._descriptor = os.dup(file.fileno())
            weakref.finalize(self, os.close, self._descriptor).atexit = False
        return self._descriptor

    def place(self, offset: int) -> str:
        return f"{self.path}, byte {offset}"

    def _parts(self, offset: int) -> Iterator[tuple[int, int]]:
        """The start and the length of each part of the record there. None at the file's end."""
        descriptor = self._opened()
        size, expected = os.fstat(descriptor).st_size, (_WHOLE, _FIRST)
        if offset == size:
            return
        while True:
            frame = os.pread(descriptor, _FRAME.size, offset) if offset < size else b""
            if frame == b"version " and not offset:
                raise MXNetError(f"{self.path} {LFS_POINTER}")
            if len(frame) < _FRAME.size:
                raise MXNetError(f"{self.place(offset)}: the file is cut short at {size} bytes")
            magic, word = _FRAME.unpack(frame)
            kind, length = word >> 29, word & MAX_RECORD_BYTES
            if magic != _MAGIC or kind not in expected:
                raise MXNetError(f"{self.place(offset)}: no record begins here")
            if offset + _FRAME.size + length + -length % 4 > size:
                cause = f"the record declares {length} bytes, but the file ends at {size}"
                raise MXNetError(f"{self.place(offset)}: {cause}")
            yield offset + _FRAME.size, length
            if kind in (_WHOLE, _LAST):
                return
            offset, expected = _after(offset + _FRAME.size, length), (_MIDDLE, _LAST)

    def read(self, offset: int) -> tuple[bytes | None, int]:
        """The record there, or None at the end of the file, and the offset of the next."""
        if not (parts := list(self._parts(offset))):
            return None, offset
        contents = [os.pread(self._opened(), length, start) for start, length in parts]
        return _MAGIC.join(contents), _after(*parts[-1])

    def record_at(self, offset: int) -> bytes:
        if (record := self.read(offset)[0]) is None:
            raise MXNetError(f"{self.place(offset)}: the file ends where the index has a record")
        return record

    def offsets(self) -> Iterator[int]:
        offset = 0
        while parts := list(self._parts(offset)):
            yield offset
            offset = _after(*parts[-1])


def _after(start: int, length: int) -> int:
    return start + length + -length % 4


def text_lines(path: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, with their numbers. File names in them keep their bytes."""
    with Path(path).open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(file, 1):
            if text := line.strip():
                yield number, text


def read_index(path: str, text_keys: bool = False) -> dict[Key, int]:
    positions: dict[Key, int] = {}
    for number, line in text_lines(path):
        key, _, offset = line.rpartition("\t")
        try:
            if not key or not 0 <= int(offset) < 2**63:
                raise ValueError
            positions[key if text_keys else int(key)] = int(offset)
        except ValueError:
            cause = f"expected a key, a tab and an offset, but found {line!r:.60}"
            raise MXNetError(f"{path}, line {number}: {cause}") from None
    return positions


def pack(header: Header, s: bytes) -> bytes:
    _, label, first_id, second_id = header
    if np.ndim(label) == 0:
        with np.errstate(over="ignore"):
            return _HEADER.pack(0, np.float32(label), first_id, second_id) + s
    labels = np.asarray(label, "<f4")
    return _HEADER.pack(labels.size, 0, first_id, second_id) + labels.tobytes() + s


def unpack(s: bytes) -> tuple[Header, bytes]:
    if len(s) < _HEADER.size:
        raise BadValueError(f"a record of {len(s)} bytes is too short to have a header")
    count, label, first_id, second_id = _HEADER.unpack_from(s)
    if (end := _HEADER.size + 4 * count) > len(s):
        raise BadValueError(f"the header declares {count} labels, but has {len(s)} bytes in all")
    if count:
        label = np.frombuffer(s, "<f4", count, _HEADER.size)
    return (count, label, first_id, second_id), s[end:]
