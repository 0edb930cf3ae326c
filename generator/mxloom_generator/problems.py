"""Mistakes in a spec, and where they are."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

_FEW = 12
_OLD_BOOLEANS = ("yes", "on", "true", "no", "off", "false")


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


def suggestion(name: str, candidates: Iterable[str], list_all: bool = False) -> str:
    """Text to append to a message about an unknown name."""
    known = {candidate.lower(): candidate for candidate in sorted(candidates) if candidate}
    if matches := get_close_matches(name.lower(), known, n=1):
        return f"; did you mean '{known[matches[0]]}'?"
    if known and (list_all or len(known) <= _FEW):
        return f"; use one of: {', '.join(known.values())}"
    return "; declare it, or check the spelling"


def advice_for_type(value: object, wanted: str) -> str:
    """Text to append to a message about a value that is not of a type of JSON Schema."""
    if wanted == "boolean" and str(value).lower() in _OLD_BOOLEANS:
        return f"; write {str(str(value).lower() in _OLD_BOOLEANS[:3]).lower()}"
    if wanted == "string":
        return "; put it in quotes"
    if wanted == "array":
        return "; write it in brackets"
    if wanted == "object":
        return "; write `key: value` lines below it, or {}"
    if wanted in ("number", "integer") and isinstance(value, str):
        return "; write it in digits, without quotes"
    return "; change the value"
