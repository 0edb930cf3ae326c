"""Draws a language's mutants, builds them into one copy, and runs the suite on that."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from mxloom_conformance.mutation.building import build
from mxloom_conformance.mutation.mutants import Mutant
from mxloom_conformance.mutation.population import draw
from mxloom_conformance.mutation.running import MutatedTarget, MutationRun
from mxloom_conformance.mutation.search import AbandonedError, Search
from mxloom_conformance.mutation.switchboard import Switchboard
from mxloom_conformance.planted.catalog import RUNTIME
from mxloom_conformance.profiles import Profile
from mxloom_conformance.results import Failure
from mxloom_conformance.runner import PARTS, run_target
from mxloom_conformance.workers import pool_for, slowest_first
from mxloom_toolchain.errors import ToolchainError

LONGEST_CALL_SECONDS = 10.0
"""A mutant that hangs is waited for several times, so the usual limit would take too long."""


class Status(StrEnum):
    KILLED = "killed"
    SURVIVED = "survived"
    UNREACHED = "unreached"
    UNDECIDED = "undecided"
    """It failed a check only together with others, and was off for the later checks."""
    INVALID = "invalid"
    """It does not compile."""


@dataclass(frozen=True)
class Verdict:
    mutant: Mutant
    status: Status
    failure: Failure | None = None


@dataclass
class Trial:
    language: str
    sizes: dict[str, Mapping[str, int]] = field(default_factory=dict)
    """For each place, how many mutants each stratum has in all."""
    verdicts: list[Verdict] = field(default_factory=list)
    broken: list[Failure] = field(default_factory=list)
    """The failures with every mutant off."""
    not_run: str | None = None
    seconds: float = 0.0


def run_trials(
    languages: Sequence[str],
    count: int,
    profile: Profile,
    seed: int,
    *,
    timeout: float,
    finished: Callable[[Trial], object],
) -> list[Trial]:
    with pool_for(len(languages)) as pool:
        running = {
            language: pool.submit(_draw_and_try, language, count, profile, seed, timeout)
            for language in sorted(languages, key=slowest_first)
        }
        for future in as_completed(running.values()):
            finished(future.result())
    return [running[language].result() for language in languages]


def _draw_and_try(language: str, count: int, profile: Profile, seed: int, timeout: float) -> Trial:
    started = time.monotonic()
    places = (RUNTIME, language) if language == "python" else (language,)
    try:
        draws = [draw(place, count, seed) for place in places]
        mutants = [mutant for each in draws for mutant in each.mutants]
        trial = try_mutants(language, mutants, profile, timeout)
        trial.sizes = {each.place: each.sizes for each in draws}
    except ToolchainError as error:
        trial = Trial(language, not_run=str(error))
    trial.seconds = time.monotonic() - started
    return trial


def try_mutants(
    language: str,
    mutants: Sequence[Mutant],
    profile: Profile,
    timeout: float,
    parts: Collection[str] = PARTS,
) -> Trial:
    """The suite's own seed is the default one, whichever seed drew the mutants."""
    with tempfile.TemporaryDirectory(prefix="mxloom-mutants-") as scratch:
        path = Path(scratch, "switches")
        switches = Switchboard(path, len(mutants))
        command, tests, invalid = build(language, mutants, Path(scratch, "copy"), path)
        search = Search(mutants, set(range(len(mutants))) - invalid, switches)
        try:
            result = run_target(
                MutatedTarget(language, lambda: command, tests=tests, search=search),
                replace(profile, shrink_seconds=0, stops_at_failure=False),
                seed=0,
                parts=parts,
                timeout=min(timeout, LONGEST_CALL_SECONDS),
                kind=MutationRun,
            )
        except AbandonedError as error:
            return Trial(language, broken=search.broken, not_run=str(error))
    if lost := [each.cause for each in result.failures if each.check == "driver"]:
        return Trial(language, not_run=lost[0])

    def status(number: int) -> Status:
        if number in search.set_aside:
            return Status.UNDECIDED
        if number not in search.alive:
            return Status.INVALID if number in invalid else Status.KILLED
        return Status.SURVIVED if number in search.reached else Status.UNREACHED

    verdicts = [Verdict(each, status(at), search.kills.get(at)) for at, each in enumerate(mutants)]
    return Trial(language, verdicts=verdicts, broken=search.broken, not_run=result.not_run)
