"""Prepares the sequences that every binding gets, with what the library itself does for each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from mxloom_conformance.libraries.comparing import first_mismatch
from mxloom_conformance.libraries.coverage import Coverage
from mxloom_conformance.libraries.exploring import Explorer
from mxloom_conformance.libraries.sequences import Observation, Run, Step, run
from mxloom_conformance.libraries.subject import Subject


@dataclass(frozen=True)
class Case:
    steps: Sequence[Step]
    expected: Run


@dataclass
class Plan:
    cases: list[Case] = field(default_factory=list)
    varying: set[tuple[str, str]] = field(default_factory=set)
    """The members, with their receivers' classes, whose results differ between two Pythons."""
    broken_rules: set[str] = field(default_factory=set)
    """The user's rules and models that the library itself breaks."""


@dataclass(frozen=True)
class Findings:
    coverage: Coverage
    misfits: dict[str, list[Step]]
    left_alone: dict[str, str]
    last_errors: dict[str, str]


def is_usable(observation: Observation) -> bool:
    return observation.type not in ("lost", "fault") and not observation.kind.startswith("oracle:")


def make_plan(subject: Subject) -> tuple[Plan, Findings]:
    skipped = subject.checks.skipped
    members = [member for member in subject.members if member.key not in skipped]
    with subject.oracle() as place:
        explorer = Explorer(subject.library, members, subject.samples, place, subject.seed)
        explorer.explore(subject.effort.rounds, subject.effort.length)
    # A member that once reached outside its folder may do so again, where no guard is.
    unsafe = explorer.unsafe
    plan, coverage = Plan(), Coverage(subject.library, subject.members)
    # New processes get exactly the calls that a binding will, since a library may have state.
    with subject.oracle() as first, subject.oracle() as second:
        for steps in explorer.sequences:
            steps = steps[: next((i for i, s in enumerate(steps) if s.key in unsafe), len(steps))]
            expected, again = (run(each, steps, is_oracle=True) for each in (first, second))
            seen = (*expected.observations, *again.observations)
            if steps and len(seen) == 2 * len(steps) and all(map(is_usable, seen)):
                note_varying(steps, expected, again, plan.varying)
                plan.cases.append(Case(steps, expected))
                for step, observation in zip(steps, expected.observations, strict=True):
                    coverage.note(step, observation)
    left_alone = {**skipped, **explorer.left_alone}
    return plan, Findings(coverage, explorer.misfits, left_alone, explorer.last_errors)


def note_varying(steps: Sequence[Step], one: Run, other: Run, into: set[tuple[str, str]]) -> None:
    while found := first_mismatch(steps, one, other, into):
        if found.member(steps) in into:
            return
        into.add(found.member(steps))
