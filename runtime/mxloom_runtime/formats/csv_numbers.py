"""Reads a table of numbers in chunks, with Apache Arrow's CSV reader (LIB-5, LIB-6)."""

from __future__ import annotations

import importlib
import math
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats import csv_text
from mxloom_runtime.formats.csv_marks import DecimalMarks
from mxloom_runtime.formats.csv_text import COMMENT, MISSING, NUMBER, Piece, cells_of

_GROUPED = re.compile(r"[-+]?\d{1,3}([.,'\u2019\s]\d{2,3})+([.,]\d+)?")
_LARGEST_EXACT = 2.0**53
_PIECE, _BLOCK = 1 << 21, 1 << 18


class Table:
    """One file, which is read once."""

    def __init__(self, path: Path, columns: int, dtype: DType, use_threads: bool) -> None:
        self._path, self._columns, self._dtype = path, columns, dtype
        self._use_threads = use_threads
        self._count = 0
        self._marks = DecimalMarks()
        self._empty_line = 0
        self.blank_lines: dict[int, int] = {}
        """Skipped lines that could be samples with missing values.

        Maps the number of samples above each to its line number.
        """

    def __iter__(self) -> Iterator[Array]:
        for piece in csv_text.pieces(self._path, self._columns, _PIECE):
            if "#" in piece.text:
                piece = replace(piece, text=COMMENT.sub("", piece.text))
            values = self._values(self._without_empty_end(piece))
            if self._columns == 1:
                self._note_blank_lines(piece)
            self._count += len(values)
            yield values
        self._marks.require_clear()
        if self._empty_line:
            self.blank_lines.setdefault(self._count, self._empty_line)

    def _without_empty_end(self, piece: Piece) -> Piece:
        """Drops the empty rows that spreadsheets write below a table. One inside it is an error."""
        length = len(piece.text.rstrip(f'{piece.delimiter}" \t\n'))
        if length and self._empty_line:
            raise piece.error(self._empty_line, _NO_VALUES)
        end = piece.text.index("\n", length) + 1 if length else 0
        if piece.text[end:].strip(" \n") and not self._empty_line:
            self._empty_line = piece.first_line + piece.text.count("\n", 0, end)
        return replace(piece, text=piece.text[:end])

    def _values(self, piece: Piece) -> Array:
        text = piece.text
        if piece.delimiter != "," or '"' in text:
            text = self._marks.as_points(piece)
        numbers = self._parsed(text, piece.delimiter)
        if numbers is None:
            numbers = self._parsed(_tidied(text, piece.delimiter), piece.delimiter)
        if numbers is None:
            raise self._first_fault(piece)
        with np.errstate(all="ignore"):
            values = numbers.astype(self._dtype)
        if self._dtype.kind == "f":
            infinite = np.isinf(values).sum()
            fits = not infinite or infinite == text.lower().count("inf")
        elif self._dtype == np.int64 and np.abs(numbers).max(initial=0) >= _LARGEST_EXACT:
            return self._large_integers(piece)
        else:
            fits = (values == numbers).all()
        if not fits:
            raise self._first_fault(piece)
        return values

    def _parsed(self, text: str, delimiter: str) -> Array | None:
        """None unless each row has as many numbers as a sample."""
        if not text:
            return np.empty((0, self._columns))
        codes = np.frombuffer(text.encode(), np.uint8)
        separates, ends_row = codes == ord(delimiter), codes == ord("\n")
        ends = np.flatnonzero(separates | ends_row)
        if len(ends) != np.count_nonzero(ends_row) * self._columns:
            return None
        if not ends_row[ends[self._columns - 1 :: self._columns]].all():
            return None
        # Arrow is slow with many columns, and images have thousands, so parse them as one column.
        to_line_break = separates.view(np.uint8) * np.uint8(ord(delimiter) ^ ord("\n"))
        cells = _column(codes ^ to_line_break, self._use_threads)
        if cells is None or len(cells) != len(ends):
            return None
        return cells.reshape(-1, self._columns)

    def _large_integers(self, piece: Piece) -> Array:
        """Parses as integers the values that a float would round."""
        rows = [[_exact(cell) for cell in cells] for _, cells in self._checked_rows(piece)]
        return np.array([list(map(int, row)) for row in rows], self._dtype)

    def _first_fault(self, piece: Piece) -> MXNetError:
        """Finds the first invalid line, since Arrow's errors ignore blank lines and the dtype."""
        try:
            for _ in self._checked_rows(piece):
                pass
        except MXNetError as error:
            return error
        return piece.error(piece.first_line, "a quote or a stray character follows this line")

    def _checked_rows(self, piece: Piece) -> Iterator[tuple[int, list[str]]]:
        for line, row in piece.rows():
            cells = cells_of(row.replace("\u2212", "-"), piece.delimiter)
            if not cells:
                raise piece.error(line, _NO_VALUES)
            cells += [""] * (min(row.count(piece.delimiter) + 1, self._columns) - len(cells))
            if self._columns == 1 and len(cells) == 2 and NUMBER.fullmatch(row.strip()):
                cause = "may be two values, or have a decimal or a thousands comma"
                raise piece.error(line, f"{row!r:.40} {cause}; a decimal mark must be a point here")
            if len(cells) != self._columns:
                cause = f"a sample has {self._columns} values, but the row {len(cells)}"
                raise piece.error(line, f"{cause}: {row[:60]!r}")
            for column, cell in enumerate(cells, 1):
                if fault := _fault_of(cell, self._dtype):
                    raise piece.error(line, fault, column)
            if row.count('"') % 2:
                raise piece.error(line, "a quote is not closed")
            yield line, cells

    def _note_blank_lines(self, piece: Piece) -> None:
        if re.search(r"\n[ \t]*\n", f"\n{piece.text}"):
            count = self._count
            for line, row in enumerate(piece.text.split("\n")[:-1], piece.first_line):
                if row.strip():
                    count += 1
                else:
                    self.blank_lines.setdefault(count, line)


_NO_VALUES = "all values of this row are missing; delete it, or write nan for each"


def _column(text: Array, use_threads: bool) -> Array | None:
    """None if any line is not a number."""
    arrow, csv = map(importlib.import_module, ("pyarrow", "pyarrow.csv"))
    pool = arrow.system_memory_pool()
    # Copies to Arrow's memory, since its threads would need the GIL to release a Python buffer.
    source = arrow.allocate_buffer(len(text), pool)
    memoryview(source).cast("B")[:] = text.data
    reading = csv.ReadOptions(column_names=["cell"], block_size=_BLOCK, use_threads=use_threads)
    converting = csv.ConvertOptions(column_types={"cell": arrow.float64()}, null_values=[])
    try:
        table = csv.read_csv(source, reading, convert_options=converting, memory_pool=pool)
    except arrow.ArrowInvalid:
        return None
    blocks = (np.frombuffer(each.buffers()[1], float, len(each)) for each in table["cell"].chunks)
    return np.concatenate([np.empty(0), *blocks])


def _tidied(text: str, delimiter: str) -> str:
    """Fixes what Arrow rejects: padding, blank lines, trailing empty cells and a Unicode minus."""
    text = re.sub(r"[^\S\n\t ]", " ", text.replace("\u2212", "-"))
    text = re.sub(r'"([^",;|\s]+)"', r"\1", text)
    text = re.sub(r"(?m)^ +", "", re.sub(r"  +", " ", text))
    rows = (row.rstrip(f"{delimiter} \t") or row.strip(" ") for row in text.split("\n"))
    return "".join(f"{row}\n" for row in rows if row)


def _exact(cell: str) -> Decimal:
    return Decimal(cell.replace(",", "."))


def _fault_of(cell: str, dtype: DType) -> str | None:
    if MISSING.fullmatch(cell):
        return f"a value is missing ({cell!r}); write a number or nan"
    if not NUMBER.fullmatch(cell):
        if _GROUPED.fullmatch(cell):
            return f"{cell!r:.40} has thousands separators; write it without them"
        return f"{cell!r:.40} is no number"
    value = float(cell.replace(",", "."))
    if dtype.kind == "f":
        with np.errstate(over="ignore"):
            fits = not np.isinf(dtype.type(value)) or "inf" in cell.lower()
    else:
        least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        exact = _exact(cell) if math.isfinite(value) and abs(value) >= _LARGEST_EXACT else value
        fits = value.is_integer() and least <= exact <= most
    return None if fits else f"{cell!r:.40} is no {dtype} number"
