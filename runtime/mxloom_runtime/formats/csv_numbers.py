"""Reads a table of numbers from CSV, as programs and spreadsheets write it."""

from __future__ import annotations

import array
import csv
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.kernels.base import Array, DType

_DELIMITERS = (";", "\t", "|", ",")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read(path: Path, columns: int, dtype: DType) -> Array:
    """A matrix with `columns` numbers in each row. A first row without any number is a header."""
    whole = dtype.kind != "f"
    numbers: array.array[float] = array.array("q" if whole else "d")
    may_be_header, doubt, has_decimal_commas = True, None, False
    for line, cells in _rows(path):
        place = f"{path}, line {line}"
        if may_be_header and all(_number(cell) is None for cell in cells):
            may_be_header = False
            continue
        may_be_header = False
        if len(cells) != columns:
            raise MXNetError(f"{place}: a sample has {columns} values, but the row {len(cells)}")
        for column, cell in enumerate(cells, 1):
            if _MAYBE_THOUSANDS.fullmatch(cell):
                doubt = doubt or f"{place}, column {column}: '{cell}'"
            elif "," in cell:
                has_decimal_commas = True
            value = _whole_number(cell, dtype) if whole else _number(cell)
            if value is None:
                raise MXNetError(f"{place}, column {column}: '{cell:.40}' is no {dtype} number")
            numbers.append(value)
    if doubt and not has_decimal_commas:
        raise MXNetError(f"{doubt} may have a decimal or a thousands comma; write it without one")
    return np.asarray(numbers).astype(dtype).reshape(-1, columns)


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, without the empty cells at their ends."""
    # Only a header may hold letters, so one in another encoding does no harm.
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        first = next((line for line in file if line.strip()), "")
        if "\0" in first:
            raise MXNetError(f"{path}, line 1: this is not UTF-8 text; save it as 'CSV UTF-8'")
        unquoted = re.sub(r'"[^"]*"', "", first)
        delimiter = next((each for each in _DELIMITERS if each in unquoted), ",")
        file.seek(0)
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
