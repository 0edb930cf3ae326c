"""What a check has to say about a place in a file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning", "unchecked"]

MAX_SCRIPT_BYTES = 1 << 22
"""A syntax tree takes about a hundred times the memory of its text."""


@dataclass(frozen=True, order=True)
class Place:
    file: Path
    cell: int = 0
    line: int = 0
    """Cells and lines count from 1, so 0 is none."""

    def __str__(self) -> str:
        parts = (str(self.file), self.cell and f"cell {self.cell}", self.line)
        return ":".join(map(str, filter(None, parts)))


@dataclass(frozen=True, order=True)
class Finding:
    place: Place
    severity: Severity
    message: str


class UncheckedError(Exception):
    """A file cannot be checked, which does not mean that it will not work."""


def read_at_most(file: Path, limit: int) -> bytes:
    if file.stat().st_size > limit:
        raise UncheckedError(f"it has more than {limit >> 20} MiB, the limit for such a file")
    return file.read_bytes()
