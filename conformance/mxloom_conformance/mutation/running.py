"""The suite's own run, with each of its checks handed to the search for mutants."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from mxloom_conformance.mutation.search import Check, Driver, Search
from mxloom_conformance.mutation.watchdog import limited
from mxloom_conformance.own_tests import OwnTests
from mxloom_conformance.profiles import Profile
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.results import Failure
from mxloom_conformance.runner import Run
from mxloom_conformance.scenarios import Scenario
from mxloom_conformance.targets import Target
from mxloom_toolchain.command import Command

_CHECKS_BETWEEN_COLLECTIONS = 40
_LONGEST_TEST_SECONDS = 40


@dataclass(frozen=True)
class MutatedTarget(Target):
    search: Search = field(kw_only=True)


class MutationRun(Run):
    def run(self, profile: Profile, seed: int, parts: Collection[str]) -> None:
        assert isinstance(self._target, MutatedTarget)
        driver = Driver(
            self._guarded("start", self._restart), lambda: self._session.process.running
        )
        self._examine = functools.partial(self._target.search.examine, driver=driver)
        self._uncollected: list[tuple[str, Check]] = []
        """The checks since the live handles were last counted."""
        self._level = 0
        # The driver that is running began with every mutant off.
        self._session.process.kill()
        self._examine(lambda: None)
        self._examine(self._guarded("ownership", self._count_handles))
        # Dry runs kill most mutants, in short checks that name the member at fault.
        super().run(profile, seed, sorted(parts, key=lambda part: part != "arguments"))

    def _finish(self, parts: Collection[str]) -> None:
        """Coverage is left out, since it says nothing about a mutant."""
        self._examine(self._guarded("exit", lambda: self._session.process.finish()))

    def _run_own_tests(self, command: Command) -> None:
        assert isinstance(self._target, MutatedTarget)
        search = self._target.search
        search.switch_off()
        with contextlib.closing(OwnTests(command, _LONGEST_TEST_SECONDS)) as tests:

            def run(name: str) -> Failure | None:
                with limited(lambda: tests.process):
                    return tests.run(name)

            driver = Driver(tests.restart, lambda: tests.process.running)
            tests.close()
            for name in tests.names:
                search.examine(functools.partial(run, name), driver)

    def _run_part(self, part: str, profile: Profile, seed: int) -> None:
        super()._run_part(part, profile, seed)
        self._look_for_leaks()

    def _run_scenario(self, scenario: Scenario) -> None:
        self._try(scenario.name, functools.partial(super()._run_scenario, scenario))

    def _run_machine(self, name: str, profile: Profile, seed: int) -> None:
        share = self.machines[name].share_of_rounds
        for round_ in range(math.ceil(profile.rounds / share)):
            alone = replace(profile, first_round=round_, rounds=(round_ + 1) * share)
            self._try(f"{name} machine", functools.partial(super()._run_machine, name, alone, seed))

    def _try(self, name: str, run: Callable[[], object]) -> None:
        check = self._guarded(name, run)
        self._examine(check)
        self._uncollected.append((name, check))
        if len(self._uncollected) == _CHECKS_BETWEEN_COLLECTIONS:
            self._look_for_leaks()

    def _guarded(self, name: str, run: Callable[[], object]) -> Check:
        def check() -> Failure | None:
            self._hung = False
            try:
                with limited(lambda: self._session.process):
                    outcome = run()
            except DriverError as error:
                return Failure(name, (), str(error), stderr=error.stderr)
            except Exception as error:
                # An answer that breaks a check would end an ordinary run too.
                self._session.process.kill()
                return Failure(name, (), repr(error))
            finally:
                self._found.clear()
                failures, self._result.failures = self._result.failures, []
            return outcome if isinstance(outcome, Failure) else next(iter(failures), None)

        return check

    def _restart(self) -> None:
        self._session.process.kill()
        self._session.reset()

    def _keep_shortest_failure(self) -> None:
        """Nothing is minimized."""
        self._result.failures += (failure for failure, _ in self._found[:1])

    def _live_handles(self, goal: int = 0) -> None:
        """Counting after a whole part would not say which check to repeat."""

    def _count_handles(self) -> None:
        self._level = super()._live_handles(self._level) or 0

    def _has_grown(self) -> bool:
        level = self._level
        return bool(self._guarded("ownership", self._count_handles)()) or self._level > level

    def _look_for_leaks(self) -> None:
        checks, self._uncollected = self._uncollected, []
        if checks and self._has_grown():
            for name, check in checks:
                if check() or self._has_grown():
                    self._examine(self._guarded(name, functools.partial(self._leak, name, check)))

    def _leak(self, name: str, check: Check) -> Failure | None:
        """Only a leak that grows with each run would still show at the end of the part."""
        levels = []
        for _ in range(2):
            if failure := check():
                return failure
            self._count_handles()
            levels.append(self._level)
        before, after = levels
        if after > before:
            return Failure(name, ("HOST-1",), "the live handles", (), str(before), str(after))
        return None
