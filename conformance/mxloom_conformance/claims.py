"""What a failed comparison expected, as data from which a test can be generated."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

OutcomeKind = Literal["success", "error", "thrown", "warning", "survival"]


@dataclass(frozen=True)
class ValueClaim:
    """`actual`, which is part of some answer, should have been `expected`."""

    actual: object
    expected: object
    tolerance: float = 0.0


@dataclass(frozen=True)
class OutcomeClaim:
    """How the last call should have ended."""

    kind: OutcomeKind
    value: str | int | None = None
    """The error's kind, or the exception's token."""
    containing: str = ""


Claim = ValueClaim | OutcomeClaim
