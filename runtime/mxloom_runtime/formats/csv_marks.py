"""Tells decimal commas from thousands separators in a CSV file."""

from __future__ import annotations

import re
from dataclasses import replace

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.formats.csv_text import Piece

_MAYBE_GROUPED = r"(?<![\d.,])[1-9]\d{{0,2}}[{}]\d{{3}}(?![\d.,eE])"


class DecimalMarks:
    """A mark before three digits is ambiguous, unless another cell uses it as a decimal mark."""

    def __init__(self) -> None:
        self._decimal: set[str] = set()
        self._doubts: dict[str, MXNetError] = {}
        self._has_semicolons = False

    def as_points(self, piece: Piece) -> str:
        text = piece.text
        self._has_semicolons = piece.delimiter == ";"
        if piece.delimiter == ",":
            # The odd parts are quoted. Outside quotes, a comma is a delimiter.
            parts = text.split('"')
            parts[::2] = [part.replace(",", "\0") for part in parts[::2]]
            text = '"'.join(parts)
        for mark, word in ((",", "comma"), (".", "point")):
            if mark in text and mark not in self._decimal:
                self._note(replace(piece, text=text), mark, word)
        text = text.replace(",", ".")
        return text.replace("\0", ",") if piece.delimiter == "," else text

    def _note(self, piece: Piece, mark: str, word: str) -> None:
        count = 0
        for count, doubt in enumerate(re.finditer(_MAYBE_GROUPED.format(mark), piece.text), 1):
            if count == 1 and mark not in self._doubts:
                self._doubts[mark] = piece.error(
                    piece.first_line + piece.text.count("\n", 0, doubt.start()),
                    f"'{doubt[0]}' may have a decimal or a thousands {word}; "
                    "write it without one, or with a fourth decimal",
                )
        if piece.text.count(mark) > count:
            self._decimal.add(mark)

    def require_clear(self) -> None:
        # A point is a thousands separator only in files with decimal commas or semicolons.
        for mark in ",." if self._has_semicolons or "," in self._decimal else ",":
            if mark in self._doubts and mark not in self._decimal:
                raise self._doubts[mark]
