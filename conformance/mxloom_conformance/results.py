"""What a run found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from mxloom_conformance.reproduction.sequence import Sequence


@dataclass(frozen=True)
class Reproduction:
    target: str
    """The target on which the sequence fails."""
    sequence: Sequence
    witness: str | None = None
    """A reference target on which it passes."""
    program: str | None = None
    files: tuple[Path, ...] = ()
    """The paths of the stored sequence and of its program, once they are written."""


@dataclass(frozen=True)
class Failure:
    check: str
    """The machine or scenario."""
    rules: tuple[str, ...]
    """The rules that the failing step applied."""
    cause: str
    calls: tuple[str, ...] = ()
    expected: str | None = None
    actual: str | None = None
    difference: str | None = field(default=None, kw_only=True)
    """The first index at which they differ, with both values there."""
    stderr: str = ""
    reproduction: Reproduction | None = None
    unreproduced: str | None = None
    """Why there is no reproduction, or no program for it."""


@dataclass
class Result:
    """The result for one language or other target."""

    target: str
    exercised: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    not_run: str | None = None
    """Why the suite could not run, or could not finish."""
    unreached: list[str] = field(default_factory=list)
    """The members, parameters, enum values and overloads that no check reached, nor is waived."""
    waived: dict[str, str] = field(default_factory=dict)
    """The others that none reached, each with the reason."""
    reached: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each of those kinds, how many were reached, and of how many."""
    differences: list[tuple[str, str]] = field(default_factory=list)
    """The rule and the example of each deliberate difference that the target showed."""
    calls: int = 0
    own_tests: int = 0
    """How many of the binding's own tests ran."""
    seconds: float = 0.0
    checks: set[str] = field(default_factory=set)
    """The checks that were started."""
    skipped: dict[str, set[str]] = field(default_factory=dict)
    """For each check that was skipped in whole or in part, the capabilities that it lacked."""
    known_failures: list[Failure] = field(default_factory=list)
    contexts: dict[str, set[frozenset[str]]] = field(default_factory=dict)
    """In a run on GPUs, the groups of contexts on which each part's arrays were compared."""
    emulated: bool = False
    """Whether those GPUs were emulated on the CPU."""

    def note(self, check: str, lacked: Collection[str] = ()) -> None:
        self.checks.add(check)
        if lacked:
            self.skipped.setdefault(check, set()).update(lacked)

    @property
    def passed(self) -> bool:
        return not self.failures and self.not_run is None

    def failed(self, rule: str) -> bool:
        return any(rule in failure.rules for failure in self.failures)
