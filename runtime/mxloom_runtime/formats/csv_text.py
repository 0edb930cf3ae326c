"""Reads a CSV file's text in chunks of whole lines, skipping its titles and header."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats.params import LFS_POINTER

# Possessive, since backtracking takes quadratic time on a long cell.
NUMBER = re.compile(
    r"[-+\u2212]?((\d++[.,]?\d*+|[.,]\d+)(e[-+\u2212]?\d+)?|nan|inf|infinity)", re.I | re.ASCII
)
MISSING = re.compile(r"[-.?*]*|n[./]?a\.?|<na>|nat|\\n|null|none|missing|#[a-z/0]+[!?]|#n/a", re.I)
COMMENT = re.compile(r"(?m)^#( .*)?$")
_DELIMITERS = ",;\t| "
_MAX_HEADING_LINES = 100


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


def cells_of(row: str, delimiter: str) -> list[str]:
    """The cells of a line, without the empty ones at the end."""
    try:
        cells = next(csv.reader([row.strip(" ")], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # A cell exceeds the module's size limit.
        return [row]
    while cells and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]


def pieces(path: Path, columns: int, size: int) -> Iterator[Piece]:
    """Each chunk has about `size` characters, and ends with a line break."""
    longest_line = (1 << 16) + 128 * columns
    # `read` allocates the full requested size, so cap it. A pipe reports a size of 0.
    size = min(size, path.stat().st_size or size)
    with path.open("rb") as binary:
        # Only titles and the header may hold letters, so decoding errors are harmless.
        file = io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)), errors="replace")
        line, delimiter = 1, ""
        while text := file.read(size):
            rest, count = file.readline(longest_line), text.count("\n")
            text += rest
            piece = Piece(path, line, text if text.endswith("\n") else f"{text}\n", delimiter)
            if "\0" in text:
                place = line + text.count("\n", 0, text.index("\0"))
                raise piece.error(place, "this is not text; save the table as CSV")
            if len(rest) == longest_line:
                raise piece.error(line + count, f"it is far too long for {columns} values")
            piece = piece if delimiter else _below_headings(piece, columns)
            yield piece
            line, delimiter = line + count + 1, piece.delimiter


def _below_headings(piece: Piece, columns: int) -> Piece:
    if piece.text.startswith("version https://git-lfs"):
        raise MXNetError(f"{piece.path} {LFS_POINTER}")
    *lines, rest = piece.text.split("\n", _MAX_HEADING_LINES + 1)
    declared = re.match(r'"?sep=([,;\t| :])', lines[0])
    first, delimiter = _first_sample(lines, declared[1] if declared else _DELIMITERS, columns)
    skipped = _heading_count([cells_of(line, delimiter) for line in lines[:first]], columns)
    text = "\n".join([*lines[skipped:], rest])
    return replace(piece, first_line=1 + skipped, text=text, delimiter=delimiter)


def _first_sample(lines: list[str], delimiters: str, columns: int) -> tuple[int, str]:
    """The first line that a delimiter splits into the numbers of a sample, and that delimiter."""
    for position, line in enumerate(lines):
        for delimiter in (each for each in delimiters if each in line.strip(" ") or each == ","):
            cells = cells_of(line, delimiter)
            if len(cells) == columns and all(map(NUMBER.fullmatch, cells)):
                return position, delimiter
    # The file will be rejected. The delimiter that yields most numbers gives the best message.
    return len(lines), max(
        sorted(delimiters, key=", ".find),
        key=lambda each: sum(_is_number(c) for line in lines for c in cells_of(line[:200], each)),
    )


def _heading_count(rows: list[list[str]], columns: int) -> int:
    """Counts the title lines and one header.

    A line that could be a malformed sample is not counted, so that it is reported as an error.
    """
    count, follows_header = 0, False
    for position, cells in enumerate(rows, 1):
        is_comment = bool(cells and (COMMENT.match(cells[0]) or cells[0].startswith("sep=")))
        is_text = is_comment or (bool(cells) and not any(map(_is_number, cells)))
        is_title = is_comment or (len(cells) == 1 and " " in cells[0])
        is_header = is_text and not is_title and len(cells) == columns
        is_sample = cells and (_is_number(cells[0]) or all(map(MISSING.fullmatch, cells)))
        if is_sample or (is_header and follows_header):
            break
        count, follows_header = position if is_text else count, is_header
    return count


def _is_number(cell: str) -> bool:
    """True even for rejected numbers, such as $5, so that no sample passes as a header."""
    return bool(NUMBER.fullmatch(cell) or re.fullmatch(r"[^\w#]*\d[\d.,'\s]*+\W*", cell))
