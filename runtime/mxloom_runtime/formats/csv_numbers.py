"""Reads a table of numbers from CSV, as programs and spreadsheets write it."""

from __future__ import annotations

import array
import csv
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TextIO

import numpy as np

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.kernels.base import Array, DType

_DELIMITERS = (";", "\t", "|", ",")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_SAMPLE = 1 << 20


def read(path: Path, columns: int, dtype: DType) -> Array:
    """A matrix with `columns` numbers in each row. A first row without any number is a header."""
    numbers: array.array[float] = array.array("d" if dtype.kind == "f" else "q")
    parse = _real_number if dtype.kind == "f" else _whole_number
    # Only a header may hold letters, so one in another encoding does no harm.
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        delimiter = _delimiter(file, path)
        marks = _DecimalMarks()
        for count, (line, cells) in enumerate(_rows(file, delimiter, path)):
            place = f"{path}, line {line}"
            if not count and all(_number(cell) is None for cell in cells):
                continue
            if len(cells) != columns:
                raise MXNetError(
                    f"{place}: a sample has {columns} values, but the row {len(cells)}"
                )
            for column, cell in enumerate(cells, 1):
                if (value := parse(cell, dtype)) is None:
                    raise MXNetError(f"{place}, column {column}: '{cell:.40}' is no {dtype} number")
                marks.note(cell, place, column)
                numbers.append(value)
    marks.require_clear(delimiter)
    return np.asarray(numbers).astype(dtype, copy=False).reshape(-1, columns)


class _DecimalMarks:
    """A mark before three digits may group thousands, unless another cell shows it as decimal."""

    def __init__(self) -> None:
        self._decimal: set[str] = set()
        self._doubts: dict[str, str] = {}

    def note(self, cell: str, place: str, column: int) -> None:
        mark = "," if "," in cell else "." if "." in cell else None
        if mark and mark not in self._decimal:
            if _MAYBE_THOUSANDS.fullmatch(cell):
                self._doubts.setdefault(mark, f"{place}, column {column}: '{cell}'")
            else:
                self._decimal.add(mark)

    def require_clear(self, delimiter: str) -> None:
        # Points group thousands only where commas are decimal, and semicolons then separate.
        suspects = ",." if delimiter == ";" or "," in self._decimal else ","
        for mark, word in zip(suspects, ("comma", "point"), strict=False):
            if mark in self._doubts and mark not in self._decimal:
                raise MXNetError(
                    f"{self._doubts[mark]} may have a decimal or a thousands {word}; "
                    "write it without one, or with a fourth decimal"
                )


def _delimiter(file: TextIO, path: Path) -> str:
    first = next((line for line in iter(lambda: file.readline(_SAMPLE), "") if line.strip()), "")
    if "\0" in first:
        raise MXNetError(f"{path}, line 1: this is not UTF-8 text; save it as 'CSV UTF-8'")
    file.seek(0)
    unquoted = re.sub(r'"[^"]*"', "", first)
    return next((each for each in _DELIMITERS if each in unquoted), ",")


def _rows(file: TextIO, delimiter: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, without the empty cells at their ends."""
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield reader.line_num, cells
    except csv.Error as error:
        raise MXNetError(f"{path}, line {reader.line_num}: {error}") from None


def _number(cell: str) -> float | None:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return None


@cache
def _first_infinite(dtype: DType) -> float:
    """The least magnitude that rounds to infinity."""
    largest = np.finfo(dtype).max
    return float(largest) + float(largest - np.nextafter(largest, dtype.type(0))) / 2


def _real_number(cell: str, dtype: DType) -> float | None:
    value = _number(cell)
    overflows = value and abs(value) >= _first_infinite(dtype) and "inf" not in cell.lower()
    return None if overflows else value


def _whole_number(cell: str, dtype: DType) -> int | None:
    try:
        value = int(cell)  # Not through a float, which would round a large one.
    except ValueError:
        number = _number(cell)
        if number is None or not number.is_integer():
            return None
        value = int(number)
    least, most = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return value if least <= value <= most else None
