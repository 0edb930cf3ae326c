"""The text of a CSV file: whole lines in pieces, from the first row of numbers on."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.formats.params import LFS_POINTER

_DELIMITERS = (";", "\t", "|", ",", " ")
_MAX_HEADING_LINES = 100
MISSING = re.compile(r"|[-.?]|n/?a|<na>|null|none|missing|#[a-z/0]+[!?]|#n/a", re.IGNORECASE)
# Also what the reader will refuse, such as $5, so that no sample is taken for a heading.
_NUMERIC = re.compile(r"\W*(\d[\W\d]*(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)


@dataclass(frozen=True)
class Piece:
    path: Path
    first_line: int
    text: str
    delimiter: str

    def rows(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        numbered = enumerate(self.text.split("\n"), self.first_line)
        return ((number, line) for number, line in numbered if line.strip(" "))

    def error(self, line: int, cause: str, column: int | None = None) -> MXNetError:
        return MXNetError(f"{self.path}, line {line}{f', column {column}' * bool(column)}: {cause}")


def cells_of(line: str, delimiter: str) -> list[str]:
    found = re.findall(rf'(?:^|[{delimiter}]) *("[^"]*"|[^{delimiter}]*)', line.strip(" \n"))
    return [cell.strip().strip('"').strip() for cell in found]


def pieces(path: Path, columns: int, size: int) -> Iterator[Piece]:
    """Each has about `size` characters, and ends with a line break."""
    with path.open("rb") as binary:
        encoding = json.detect_encoding(binary.peek(4))
        # Only headings may hold letters, so those in another encoding do no harm.
        file = io.TextIOWrapper(binary, encoding, errors="replace")
        line, text, delimiter = _first_sample(file, path, columns)
        while text := text + file.read(size):
            rest = _line(file, path, line + (count := text.count("\n")), columns)
            text += rest
            yield Piece(path, line, text if text.endswith("\n") else f"{text}\n", delimiter)
            line, text = line + count + 1, ""


def _line(file: TextIO, path: Path, number: int, columns: int) -> str:
    line = file.readline(most := (1 << 16) + 128 * columns)
    if "\0" in line:
        raise MXNetError(f"{path}, line {number}: this is not text; save the table as CSV")
    if len(line) == most:
        raise MXNetError(f"{path}, line {number}: it is far too long for {columns} values")
    return line


def _first_sample(file: TextIO, path: Path, columns: int) -> tuple[int, str, str]:
    """Skips the headings. Returns the number of the next line, the text read, and its delimiter."""
    empty: list[str] = []
    for number in range(1, _MAX_HEADING_LINES + 2):
        line = _line(file, path, number, columns)
        if line.startswith("version https://git-lfs"):
            raise MXNetError(f"{path} {LFS_POINTER}")
        unquoted = re.sub(r'"[^"]*"', "q", line).strip()
        delimiter = next((each for each in _DELIMITERS if each in unquoted), ",")
        cells = cells_of(line, delimiter)
        if not line or _is_sample(cells, delimiter, columns):
            return number - len(empty), "".join([*empty, line]), delimiter
        # An empty row that no heading follows may be a sample without values.
        empty = [] if any(cells) else [*empty, line]
    raise MXNetError(f"{path}: lines 1 to {_MAX_HEADING_LINES + 1} hold no row of numbers")


def _is_sample(cells: list[str], delimiter: str, columns: int) -> bool:
    if all(map(MISSING.fullmatch, cells)):
        return any(cells)
    is_prose = delimiter == " " and len(cells) != columns
    return cells[0] != "#" and any(map(_NUMERIC.fullmatch, cells[:1] if is_prose else cells))
