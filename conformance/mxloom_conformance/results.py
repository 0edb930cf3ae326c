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
    """The one on which the sequence fails."""
    sequence: Sequence
    witness: str | None = None
    """A target on which it passes."""
    program: str | None = None
    files: tuple[Path, ...] = ()
    """Once it is stored: the sequence, and then the program."""


@dataclass(frozen=True)
class Failure:
    check: str
    """The machine or scenario."""
    rules: tuple[str, ...]
    """Those that the failing step applied."""
    cause: str
    calls: tuple[str, ...] = ()
    expected: str | None = None
    actual: str | None = None
    stderr: str = ""
    reproduction: Reproduction | None = None
    unreproduced: str | None = None
    """Why it has no reproduction, or why that has no program."""


@dataclass
class Result:
    """Of one language, or of another target."""

    target: str
    exercised: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    not_run: str | None = None
    """Why the suite could not run, or could not finish."""
    unreached: list[str] = field(default_factory=list)
    """The members of the API that no check used."""
    differences: list[tuple[str, str]] = field(default_factory=list)
    """The rule and the example of each deliberate difference that the target showed."""
    calls: int = 0
    seconds: float = 0.0
    checks: set[str] = field(default_factory=set)
    """Those that were begun."""
    skipped: dict[str, set[str]] = field(default_factory=dict)
    """For each check that was cut short or left out, what the driver did not declare."""
    known_failures: list[Failure] = field(default_factory=list)
    contexts: dict[str, set[frozenset[str]]] = field(default_factory=dict)
    """In a run on GPUs, the groups of contexts on which each part's arrays were compared."""
    emulated: bool = False
    """Whether those GPUs were the runtime's stand-ins on the host."""

    def note(self, check: str, lacked: Collection[str] = ()) -> None:
        self.checks.add(check)
        if lacked:
            self.skipped.setdefault(check, set()).update(lacked)

    @property
    def passed(self) -> bool:
        return not self.failures and self.not_run is None

    def failed(self, rule: str) -> bool:
        return any(rule in failure.rules for failure in self.failures)
