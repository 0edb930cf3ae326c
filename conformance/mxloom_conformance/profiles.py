"""How many sequences and steps each profile runs."""

from __future__ import annotations

from dataclasses import dataclass

SEQUENCES_PER_ROUND = 10
"""Beyond this, Hypothesis mostly varies its earlier sequences instead of drawing new set-ups."""


@dataclass(frozen=True)
class Profile:
    rounds: int
    """The rounds for each machine."""
    steps: int
    """The maximum number of steps in one sequence."""
    shrink_seconds: float
    """The time limit for Hypothesis to shrink a machine's failure."""
    cases: int = 2
    """Beyond an operator's core cases, one result fewer than this, and half as many errors."""
    cut_seconds: float = 10
    """The time limit for minimizing a failure by removing calls. With 0, nothing is replayed."""
    first_round: int = 0
    """Earlier rounds are left out."""
    stops_at_failure: bool = False
    has_own_tests: bool = True
    sampling: tuple[int, int] = (1, 1)
    """Hard values and finite differences test the runtime, which the bindings share. They are
    tried on one operator in this many: in Python or a lone driver, and in each other language."""
    rounds_beside_python: int | None = None
    """The machines too test mostly the runtime, so the other languages may get fewer rounds."""


PROFILES = {
    "quick": Profile(
        rounds=1, steps=10, shrink_seconds=10, cases=1, has_own_tests=False, sampling=(10, 10)
    ),
    "ci": Profile(rounds=4, steps=12, shrink_seconds=20, sampling=(1, 4), rounds_beside_python=2),
    "deep": Profile(rounds=16, steps=25, shrink_seconds=120, cases=1000, cut_seconds=60),
}
