"""Readers and writers of record files."""

from __future__ import annotations

import io
import weakref
from pathlib import Path
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadKeyError, BadTypeError, BadValueError, PreconditionError
from mxloom_runtime.formats import images, records
from mxloom_runtime.formats.records import Header, Key, RecordFile


class _Output:
    """Flushes each write, so a program that never closes the file loses nothing."""

    def __init__(self, path: str) -> None:
        self._file: io.BufferedWriter = Path(path).open("wb")  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()


class MXRecordIO:
    def __init__(self, uri: str, flag: str) -> None:
        self.uri, self.flag = uri, flag
        self._input: RecordFile | None = None
        self._output: _Output | None = None
        self._offset = 0
        self.open()

    def __getstate__(self) -> dict[str, Any]:
        if self.writable:
            raise BadTypeError(f"a writer of {self.uri} can be neither copied nor serialized")
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Bytes from elsewhere must not be able to make a writer, whose `reset` empties a file.
        vars(self).update(state, flag="r", _output=None)

    @property
    def writable(self) -> bool:
        return self.flag == "w"

    @property
    def is_open(self) -> bool:
        return bool(self._input or self._output)

    def open(self) -> None:
        self.close()
        if self.writable:
            self._output = _Output(self.uri)
        else:
            self._input = RecordFile(self.uri)
        self._offset = 0

    def close(self) -> None:
        if self._output:
            self._output.close()
        self._input = self._output = None

    def reset(self) -> None:
        self.open()

    def tell(self) -> int:
        return self._offset

    def move_to(self, offset: int) -> None:
        self.reader()
        if offset < 0:
            raise BadValueError(f"{self.uri} has no offset {offset}")
        self._offset = offset

    def reader(self) -> RecordFile:
        if not self._input:
            raise PreconditionError(f"{self.uri} is not open for reading")
        return self._input

    def read(self) -> bytes | None:
        record, self._offset = self.reader().read(self._offset)
        return record

    def write(self, buf: bytes) -> None:
        if not self._output:
            raise PreconditionError(f"{self.uri} is not open for writing")
        self._output.write(stored := records.framed(buf))
        self._offset += len(stored)


class MXIndexedRecordIO(MXRecordIO):
    def __init__(self, idx_path: str, uri: str, flag: str, key_type: str) -> None:
        self.idx_path, self._text_keys = idx_path, key_type == "text"
        self.offsets: dict[Key, int] = {}
        self._index: _Output | None = None
        super().__init__(uri, flag)

    @property
    def keys(self) -> list[Key]:
        return list(self.offsets)

    def open(self) -> None:
        super().open()
        try:
            if self.writable:
                self.offsets, self._index = {}, _Output(self.idx_path)
            else:
                self.offsets = records.read_index(self.idx_path, self._text_keys)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        super().close()
        if self._index:
            self._index.close()
        self._index = None

    def seek(self, idx: Key) -> None:
        self.reader()
        if idx not in self.offsets:
            raise BadKeyError(f"{self.idx_path} has no key {idx!r}")
        self._offset = self.offsets[idx]

    def read_idx(self, idx: Key) -> bytes:
        self.seek(idx)
        return self.read() or self.reader().record_at(self.offsets[idx])

    def write_idx(self, idx: Key, buf: bytes) -> None:
        key, offset = self._key(idx), self._offset
        self.write(buf)
        assert self._index
        self._index.write(f"{key}\t{offset}\n".encode())
        self.offsets[key] = offset

    def _key(self, idx: Key) -> Key:
        if not self._text_keys:
            try:
                return int(idx)
            except ValueError:
                raise BadValueError(f"the key {idx!r} is no integer; see key_type") from None
        if (key := str(idx)) != key.strip() or len(key.splitlines()) != 1 or "\t" in key:
            raise BadValueError(f"the key {key!r} cannot be written on one line of an index")
        return key


def pack_img(header: Header, img: NDArray | Array, quality: int, img_fmt: str) -> bytes:
    pixels = img.to_array() if isinstance(img, NDArray) else img
    return records.pack(header, images.encode(pixels, img_fmt, quality))


def unpack_img(s: bytes, iscolor: int) -> tuple[Header, Array]:
    header, data = records.unpack(s)
    return header, images.decode(data, iscolor)
