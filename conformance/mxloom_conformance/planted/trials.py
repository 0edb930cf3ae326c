"""Runs the suite on each faulty copy, and on an unmodified control copy for each language."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mxloom_conformance.machines import MACHINES
from mxloom_conformance.planted.catalog import Fault
from mxloom_conformance.planted.copies import driver_on_copy
from mxloom_conformance.profiles import Profile
from mxloom_conformance.reports.summary import describe
from mxloom_conformance.reproduction.sequence import all_calls
from mxloom_conformance.results import Failure
from mxloom_conformance.rules import load_rules
from mxloom_conformance.runner import PARTS, run_target
from mxloom_conformance.targets import Target
from mxloom_conformance.workers import pool_for
from mxloom_toolchain.errors import ToolchainError

Status = Literal["caught", "missed", "passed", "failed", "not run"]


@dataclass
class Trial:
    language: str
    fault: Fault | None
    """None for a control."""
    failure: Failure | None = None
    not_run: str | None = None
    calls: int = 0
    seconds: float = 0.0

    @property
    def name(self) -> str:
        return self.fault.name if self.fault else f"{self.language} control"

    @property
    def status(self) -> Status:
        if self.not_run:
            return "not run"
        if self.fault:
            return "caught" if self.failure else "missed"
        return "failed" if self.failure else "passed"

    @property
    def length(self) -> int | None:
        """The number of calls in the failure's reproduction."""
        reproduction = self.failure and self.failure.reproduction
        return len(all_calls(reproduction.sequence.calls)) if reproduction else None

    @property
    def as_intended(self) -> bool:
        return self.status in ("caught", "passed")


def run_trials(
    faults: Sequence[Fault],
    profile: Profile,
    seed: int,
    *,
    timeout: float,
    finished: Callable[[Trial], object],
) -> list[Trial]:
    """The controls, which take longest, and then the faults in their order."""
    languages = dict.fromkeys(fault.language for fault in faults)
    trials = [Trial(language, None) for language in languages]
    trials += [Trial(fault.language, fault) for fault in faults]
    with tempfile.TemporaryDirectory(prefix="mxloom-faults-") as scratch:
        pool = pool_for(len(trials))
        try:
            running = [
                pool.submit(run_trial, trial, profile, seed, timeout, Path(scratch))
                for trial in trials
            ]
            for future in as_completed(running):
                finished(future.result())
        finally:
            pool.shutdown(cancel_futures=True)
    return [future.result() for future in running]


def run_trial(trial: Trial, profile: Profile, seed: int, timeout: float, scratch: Path) -> Trial:
    started = time.monotonic()
    with tempfile.TemporaryDirectory(dir=scratch) as copy:
        try:
            command = driver_on_copy(trial.language, trial.fault, Path(copy))
        except ToolchainError as error:
            trial.not_run = str(error)
        else:
            _search(trial, Target(trial.language, lambda: command), profile, seed, timeout)
    trial.seconds = time.monotonic() - started
    return trial


def _search(trial: Trial, target: Target, profile: Profile, seed: int, timeout: float) -> None:
    for parts, stage in _stages(profile):
        result = run_target(target, stage, seed, parts=parts, timeout=timeout)
        trial.calls += result.calls
        if result.passed:
            continue
        failure = next(iter(result.failures), None)
        # A copy that does not even start says nothing about the suite.
        if failure and result.calls:
            trial.failure = failure
        else:
            trial.not_run = describe(failure, load_rules()) if failure else result.not_run
        return


def _stages(profile: Profile) -> Iterator[tuple[Sequence[str], Profile]]:
    """Splits the profile into stages, so that every machine runs early."""
    profile = replace(profile, shrink_seconds=0, stops_at_failure=True)
    early = ["scenarios", *MACHINES]
    first = min(profile.rounds, 2)
    yield early, replace(profile, rounds=first)
    late = [*MACHINES, *(part for part in PARTS if part not in early)]
    yield late, replace(profile, first_round=first)
