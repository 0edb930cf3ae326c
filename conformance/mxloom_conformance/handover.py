"""Sequences that save their state in one language and resume in another."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import tempfile
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from mxloom_conformance.checker import Checker
from mxloom_conformance.jobs import run_jobs
from mxloom_conformance.profiles import Profile
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT, DriverError
from mxloom_conformance.protocol.session import Session
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.runner import Run
from mxloom_conformance.scenarios import Scenario, resuming
from mxloom_conformance.targets import Target

TOGETHER = "mixed"
"""The name of the result."""

_SCRIPTS = {
    "trainer": (resuming.resume_a_trainer, ("TR-11", "PA-8", "FMT-9")),
    "module": (resuming.resume_a_module, ("MOD-16", "FMT-9")),
}
_SHARE_OF_ROUNDS = 4
"""Few rounds are needed, since each language's steps are already tested on their own."""


def run_together(
    targets: Sequence[Target],
    profile: Profile,
    seed: int,
    *,
    parts: Collection[str] = ("pairs", "trainer", "module", "bucketing", "jobs"),
    timeout: float = DEFAULT_TIMEOUT,
) -> Result:
    result = Result(TOGETHER)
    started = time.monotonic()
    shorter = dataclasses.replace(profile, rounds=max(1, profile.rounds // _SHARE_OF_ROUNDS))
    handovers = [part for part in parts if part != "jobs"]
    try:
        with contextlib.ExitStack() as stack:
            sessions = {
                each.name: stack.enter_context(contextlib.closing(Session(each.command(), timeout)))
                for each in targets
            }
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mxloom-")))
            _MixedRun(sessions, targets, folder, result, timeout).run(shorter, seed, handovers)
            result.calls = sum(session.calls for session in sessions.values())
        if "jobs" in parts:
            run_jobs(targets, shorter, seed, result, timeout)
    except DriverError as error:
        result.failures.append(Failure("driver", (), str(error), stderr=error.stderr))
    result.seconds = time.monotonic() - started
    return result


class _MixedRun(Run):
    def __init__(
        self,
        sessions: Mapping[str, Session],
        targets: Sequence[Target],
        folder: Path,
        result: Result,
        timeout: float,
    ) -> None:
        super().__init__(sessions[targets[0].name], targets[0], folder, result, timeout)
        self._sessions, self._targets = sessions, targets

    def _suspect(self, check: Checker) -> Target:
        return next(each for each in self._targets if self._sessions[each.name] is check.session)

    def _scenarios(self, part: str, profile: Profile, seed: int) -> Iterable[Scenario]:
        pairs = itertools.permutations(self._sessions, 2)
        return [
            Scenario(
                f"a {subject} goes from {saver} to {loader}",
                rules,
                functools.partial(script, saver=saver, loader=loader, recipe=recipe),
            )
            for (saver, loader), recipe in zip(pairs, itertools.cycle(resuming.RECIPES))
            for subject, (script, rules) in _SCRIPTS.items()
        ]

    def _new_sequence(self) -> Checker:
        for session in self._sessions.values():
            session.reset()
        check = super()._new_sequence()
        check.languages = self._sessions
        return check
