"""Errors in the form in which they are passed through the ABI."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Axis:
    """An axis in a message. Its rank lets a column-major host print it in its own numbering."""

    index: int
    rank: int

    def __str__(self) -> str:
        return f"axis {self.index}"


Part = str | tuple[int, ...] | Axis


class Failure(Exception):  # noqa: N818
    """A message in parts. Tuples are shapes, which each host prints in its own order."""

    kind = "error"

    def __init__(self, *parts: Part, kind: str | None = None, **fields: object) -> None:
        super().__init__(*parts)
        self.parts, self.fields = parts, fields
        if kind:
            self.kind = kind

    def __str__(self) -> str:
        return "".join(map(str, self.parts))

    def within(self, *prefix: Part) -> Self:
        """The same error, prefixed with its location."""
        self.parts = prefix + self.parts
        return self
