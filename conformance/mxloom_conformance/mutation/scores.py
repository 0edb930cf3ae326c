"""Mutation scores: the share of the valid mutants that the suite killed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.stats import binomtest  # type: ignore[import-untyped]

from mxloom_conformance.mutation.trials import Status, Trial


@dataclass(frozen=True)
class Stratum:
    place: str
    name: str
    size: int
    """How many mutants it has, of which `counts` are a sample."""
    counts: Counter[Status]

    @property
    def valid(self) -> int:
        return self.counts.total() - self.counts[Status.INVALID]

    @property
    def score(self) -> float | None:
        return self.counts[Status.KILLED] / self.valid if self.valid else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's, at 95%."""
        if not self.valid:
            return None
        low, high = binomtest(self.counts[Status.KILLED], self.valid).proportion_ci(method="wilson")
        return float(low), float(high)


def strata_of(trial: Trial, place: str) -> list[Stratum]:
    def counts(name: str) -> Counter[Status]:
        here = (v for v in trial.verdicts if (v.mutant.place, v.mutant.stratum) == (place, name))
        return Counter(verdict.status for verdict in here)

    return [Stratum(place, name, size, counts(name)) for name, size in trial.sizes[place].items()]


def weighted_score(strata: Sequence[Stratum]) -> float | None:
    """An estimate of the score that trying every mutant of these strata would give."""
    drawn = [(each, each.size / each.counts.total()) for each in strata if each.counts]
    valid = sum(each.valid * weight for each, weight in drawn)
    killed = sum(each.counts[Status.KILLED] * weight for each, weight in drawn)
    return killed / valid if valid else None
