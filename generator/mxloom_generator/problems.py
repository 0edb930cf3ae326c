"""Mistakes in a spec, and where they are."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


@dataclass(frozen=True, order=True)
class Location:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, order=True)
class Problem:
    location: Location
    cause: str

    def __str__(self) -> str:
        return f"{self.location}: {self.cause}"


class SpecError(Exception):
    """Every mistake that was found, one on a line."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(set(problems))
        super().__init__("\n".join(map(str, self.problems)))


def suggestion(name: str, candidates: Iterable[str]) -> str:
    """Text to append to a message about an unknown name."""
    matches = get_close_matches(name, list(candidates), n=1)
    return f"; did you mean '{matches[0]}'?" if matches else ""
