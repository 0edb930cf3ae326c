"""A C function as the spec declares it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Input:
    name: str
    type: str
    depth: int = 0
    is_optional: bool = False
    """It may be null, and so may its items."""


@dataclass(frozen=True)
class Result:
    name: str
    type: str
    depth: int = 0
    is_optional: bool = False
    """The caller may pass a null pointer for it."""
    count_type: str | None = None
    """The type of the parameter that receives its length."""
    mode: Literal["out", "inout", "fill"] = "out"


@dataclass(frozen=True)
class Function:
    name: str
    target: str
    inputs: Sequence[Input]
    results: Sequence[Result]
