"""Finds out which mutants each check kills, by group testing.

Every check runs once with all the living mutants on. Only if it fails does it run again, with
fewer, until one is found that fails it alone. If only several together do, one of them is set
aside, since they would fail the later checks too.
"""

from __future__ import annotations

import bisect
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from mxloom_conformance.mutation.mutants import Mutant
from mxloom_conformance.mutation.switchboard import Switchboard
from mxloom_conformance.results import Failure

Check = Callable[[], Failure | None]

_TRIED_SINGLY = 3
_MOST_BROKEN_CHECKS = 5
_BASE_SECONDS, _SECONDS_PER_MUTANT = 900, 6
"""The time limit of a search, at several times what one needs."""


class AbandonedError(Exception):
    """The search has ended early, so a score would mean nothing."""


class _LastingEffectError(Exception):
    """A mutant ran as its module was loaded, left a cached value, or ended the driver."""


@dataclass(frozen=True)
class Driver:
    restart: Callable[[], Failure | None]
    is_running: Callable[[], bool]


class Search:
    def __init__(
        self, mutants: Sequence[Mutant], alive: Collection[int], switches: Switchboard
    ) -> None:
        self.alive = set(alive)
        self.kills: dict[int, Failure] = {}
        self.set_aside: set[int] = set()
        self.reached: set[int] = set()
        self.broken: list[Failure] = []
        """The failures with no mutant on. Their checks kill nothing."""
        self._mutants = mutants
        self._switches = switches
        self._survived: set[int] = set()
        """Those that have been reached in a check that passed."""
        self._in_run: set[int] = set()
        self._in_process: set[int] = set()
        self._missed: set[int] = set()
        """Those that this process reached while they were off, so it may have cached that."""
        self._cleared: set[int] = set()
        """Those that were on when the current check passed."""
        self._last: Failure | None = None
        self._deadline = time.monotonic() + _BASE_SECONDS + _SECONDS_PER_MUTANT * len(alive)

    def switch_off(self) -> None:
        self._switches.switch_on(())

    def examine(self, check: Check, driver: Driver) -> None:
        """Kills every mutant that fails the check alone, and leaves the others on."""
        killed: list[int] = []
        restart = is_refreshed = False
        self._cleared.clear()
        while True:
            failure = self._run(check, driver, self.alive, restart=restart)
            if not failure:
                self._survived |= self._in_run
                self._missed -= self._in_run
                if is_refreshed or not self._missed & self.alive:
                    return
                restart = is_refreshed = True
                continue
            culprit = self._blame_in_place(check, driver, failure)
            if restart := culprit is None:
                culprit = self._blame_by_restarts(check, driver, failure, suspicious=bool(killed))
            if culprit is None:
                if not self._last or self._run(check, driver, (), restart=True):
                    break
                culprit = self._blame_jointly(check, driver)
            self.alive.remove(culprit)
            if self._last:
                self.kills[culprit] = self._last
                killed.append(culprit)
            else:
                self.set_aside.add(culprit)
        # Either the failure did not recur in a new driver, or it needs no mutant.
        if self._last:
            self.broken.append(self._last)
            if len(self.broken) == _MOST_BROKEN_CHECKS:
                raise AbandonedError("the other checks were left out")
            self.alive.update(killed)
            self.kills = {n: each for n, each in self.kills.items() if n not in killed}
        if self._last or self._missed & self.alive:
            self._run(lambda: None, driver, self.alive, restart=True)

    def _run(
        self, check: Check, driver: Driver, on: Collection[int], *, restart: bool = False
    ) -> Failure | None:
        if time.monotonic() > self._deadline:
            raise AbandonedError("the search for the killed mutants ran out of time")
        self._switches.switch_on(on)
        self._last = None
        if restart or not driver.is_running():
            self._in_process.clear()
            self._missed.clear()
            self._last = driver.restart()
        self._last = self._last or check()
        self._in_run = self._switches.take_reached()
        self._in_process |= self._in_run
        self._missed |= self._in_run.difference(on)
        self.reached |= self._in_run
        return self._last

    def _blame_in_place(self, check: Check, driver: Driver, failure: Failure) -> int | None:
        """In the running driver, where the check must pass before each trial."""

        def fails(on: Collection[int]) -> bool:
            if self._last and (not driver.is_running() or self._run(check, driver, ())):
                raise _LastingEffectError
            if not (failure := self._run(check, driver, on)):
                self._cleared.update(on)
            return bool(failure)

        try:
            return _isolate(*self._ranked(self._in_run - self._cleared, failure), fails)
        except _LastingEffectError:
            return None

    def _blame_by_restarts(
        self, check: Check, driver: Driver, failure: Failure, *, suspicious: bool
    ) -> int | None:
        """In a new driver for each trial. `suspicious` asks for a trial with no mutant first."""

        def fails(on: Collection[int]) -> bool:
            return bool(self._run(check, driver, on, restart=True))

        likely, _ = self._ranked(self._in_process, failure)
        if suspicious and fails(()):
            return None
        if (culprit := _isolate(likely, [], fails)) is not None or not fails(self.alive):
            return culprit
        if (culprit := _isolate([], sorted(self._in_run & self.alive - {*likely}), fails)) is None:
            self._last = failure
        return culprit

    def _blame_jointly(self, check: Check, driver: Driver) -> int:
        """The last of the shortest prefix that fails the check. The last trial has it alone."""

        def fails(on: Collection[int]) -> bool:
            return bool(self._run(check, driver, on, restart=True))

        suspects = sorted(self.alive, key=lambda number: (number not in self.reached, number))
        ends = range(1, len(suspects))
        member = suspects[bisect.bisect_left(ends, True, key=lambda end: fails(suspects[:end]))]
        fails([member])
        return member

    def _ranked(self, reached: set[int], failure: Failure) -> tuple[list[int], list[int]]:
        """The few suspects to which the failure points, and the others."""
        told = "\n".join(
            filter(None, [failure.check, failure.cause, failure.actual, failure.stderr])
        )
        last_calls = "\n".join(failure.calls[-8:])

        def evidence(number: int) -> int:
            mutant = self._mutants[number]
            name = mutant.member and mutant.member.rpartition(".")[2]
            return (
                4 * bool(mutant.member and mutant.member in told + last_calls)
                + 3 * (mutant.file in told)
                + 2 * (number not in self._survived)
                + bool(name and name in told)
            )

        suspects = sorted(reached & self.alive, key=lambda number: (-evidence(number), number))
        likely = [number for number in suspects[:_TRIED_SINGLY] if evidence(number)]
        return likely, suspects[len(likely) :]


def _isolate(
    likely: Sequence[int], others: Sequence[int], fails: Callable[[Collection[int]], bool]
) -> int | None:
    """A suspect that fails alone, in the last trial: a likely one, or else one by bisection."""
    for suspect in likely:
        if fails([suspect]):
            return suspect
    while len(others) > 1:
        first, second = others[: len(others) // 2], others[len(others) // 2 :]
        others = first if (failed := fails(first)) else second
        if failed and len(first) == 1:
            return first[0]
    return others[0] if others and fails(others) else None
