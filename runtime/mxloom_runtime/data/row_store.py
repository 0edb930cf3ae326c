"""Rows of numbers that are written once and read many times, in little memory."""

from __future__ import annotations

import os
import tempfile
import weakref
from typing import IO

import numpy as np

from mxloom_runtime.core.arrays import Array, DType

MOST_BYTES_IN_MEMORY = 32 << 20


class RowStore:
    """Above a size limit the rows spill to an anonymous temporary file."""

    def __init__(self, columns: int, dtype: DType) -> None:
        self._columns, self._dtype, self._row_bytes = columns, dtype, columns * dtype.itemsize
        self._memory = bytearray()
        self._file: IO[bytes] | None = None
        self.count = 0

    def append(self, rows: Array) -> None:
        self._memory += rows.ravel().view(np.uint8).data
        self.count += len(rows)
        if self._file or len(self._memory) > MOST_BYTES_IN_MEMORY:
            try:
                self._spill()
            except OSError as error:
                cause = f"{error.strerror}; set TMPDIR to a folder with room for the table"
                raise OSError(error.errno, cause, tempfile.tempdir) from None

    def _spill(self) -> None:
        if not self._file:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close).atexit = False
        self._file.write(self._memory)
        self._file.flush()
        self._memory = bytearray()

    def read(self, start: int, count: int) -> Array:
        offset, size = start * self._row_bytes, count * self._row_bytes
        if self._file:
            data = bytearray(size)
            unfilled = memoryview(data)
            # Reads at an explicit offset, since a forked child shares the file position.
            while unfilled:
                place = offset + size - len(unfilled)
                unfilled = unfilled[os.preadv(self._file.fileno(), [unfilled], place) :]
        else:
            data = self._memory[offset : offset + size]
        return np.frombuffer(data, self._dtype).reshape(count, self._columns)

    def prefetch(self, start: int, count: int) -> None:
        """Asks the operating system to read these rows ahead."""
        if self._file and (count := min(count, self.count - start)) > 0:
            offset, size = start * self._row_bytes, count * self._row_bytes
            os.posix_fadvise(self._file.fileno(), offset, size, os.POSIX_FADV_WILLNEED)
