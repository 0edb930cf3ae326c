"""Runs the scenarios and the machines on one driver."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import tempfile
import time
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

import hypothesis
from hypothesis.configuration import set_hypothesis_home_dir
from hypothesis.errors import Flaky
from hypothesis.stateful import run_state_machine_as_test

from mxloom_conformance.arguments import argument_scenarios
from mxloom_conformance.checker import Checker
from mxloom_conformance.claims import Claim, OutcomeClaim, ValueClaim
from mxloom_conformance.coverage import goals, report_gaps, waivers
from mxloom_conformance.coverage.effects import load_effects
from mxloom_conformance.coverage.gaps import FEATURES
from mxloom_conformance.coverage.ledger import Ledger
from mxloom_conformance.coverage.reach import Reach
from mxloom_conformance.differences import first_difference
from mxloom_conformance.kernels import kernel_scenarios
from mxloom_conformance.machines import MACHINES
from mxloom_conformance.machines.base import Machine
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.operators import hard_value_scenarios, operator_sample, operator_scenarios
from mxloom_conformance.own_tests import OWN_TESTS, OwnTests
from mxloom_conformance.placement import ON_CPUS
from mxloom_conformance.probes import probe_scenarios
from mxloom_conformance.profiles import SEQUENCES_PER_ROUND, Profile
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT, DriverError
from mxloom_conformance.protocol.session import (
    MismatchError,
    MissingCapabilityError,
    Observer,
    Session,
)
from mxloom_conformance.reproduction.reproducer import Evidence, Reproducer
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.scenarios import SCENARIOS, Scenario
from mxloom_conformance.targets import Target
from mxloom_toolchain import cache
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import ToolchainError
from mxloom_toolchain.languages import BINDINGS

PARTS = (
    *("scenarios", "operators", "hard values", "probes", "arguments", "kernels"),
    *(*MACHINES, OWN_TESTS),
)

_STREAMS = {language: position for position, language in enumerate(BINDINGS)}
"""Each language gets its own seed, so the shared runtime sees five times as many sequences."""
_SEED_STRIDE = 1_000_000
_COLLECTIONS = 5
"""Collect repeatedly: a finalizer can release an object that only the next collection finds."""
_MOST_LOST_DRIVERS = 3
_MOST_CHECKS_REPEATED = 10
_MOST_PROOFS = 300
"""A run shows the effect of this many arguments that `coverage/effects.txt` does not have yet."""
_UNUSABLE_ANSWER = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    FileNotFoundError,
    LookupError,
    StopIteration,
    TypeError,
    ValueError,
)
"""What a check raises when it computes with a wrong result, or reads a missing file."""


class _CheckFailedError(Exception):
    """Raised from one place for every failure, so that Hypothesis shrinks them as one bug."""


class _StopShrinking(BaseException):
    """A BaseException, so that Hypothesis does not catch it."""


def run_target(
    target: Target,
    profile: Profile,
    seed: int,
    *,
    parts: Collection[str] = PARTS,
    timeout: float = DEFAULT_TIMEOUT,
    kind: type[Run] | None = None,
) -> Result:
    result = Result(target.name)
    started = time.monotonic()
    try:
        session = Session(target.command(), timeout)
        with contextlib.closing(session), tempfile.TemporaryDirectory(prefix="mxloom-") as folder:
            session.absent = target.absent
            stream = _STREAMS.get(target.name, 0)
            if stream and (most := profile.rounds_beside_python):
                profile = dataclasses.replace(profile, rounds=min(profile.rounds, most))
            run = (kind or Run)(session, target, Path(folder), result, timeout)
            run.run(profile, seed + _SEED_STRIDE * stream, parts)
    except ToolchainError as error:
        result.not_run = str(error)
    except DriverError as error:
        result.failures.append(Failure("driver", (), str(error), stderr=error.stderr))
    except MismatchError as error:
        result.failures.append(
            Failure("driver", (), error.subject, (), error.expected, error.actual)
        )
    if result.passed and result.skipped and not result.exercised.total():
        result.not_run = "no rule can be checked with what the driver declares"
    result.seconds = time.monotonic() - started
    return result


class Run:
    machines: Mapping[str, type[Machine]] = MACHINES

    def __init__(
        self,
        session: Session,
        target: Target,
        folder: Path,
        result: Result,
        timeout: float,
    ) -> None:
        self._session = session
        self._target = target
        self._folder = folder
        self._result = result
        self._timeout = timeout
        self._reproducer = Reproducer(timeout)
        self._placement = ON_CPUS
        self._part = ""
        self._cut_seconds = 0.0
        self._found: list[tuple[Failure, Evidence]] = []
        """The current check's failure, and each variant of it found while shrinking."""
        self._first_failure_time = 0.0
        self._stops_at_failure = False
        self._lost_drivers = 0
        self._hung = False
        self._ledger = Ledger(load_effects())
        self._skipped_rules: set[str] = set()
        """The rules of scenarios that were skipped for a missing capability."""

    def run(self, profile: Profile, seed: int, parts: Collection[str]) -> None:
        self._stops_at_failure = profile.stops_at_failure
        self._cut_seconds = profile.cut_seconds
        set_hypothesis_home_dir(self._hypothesis_home())
        try:
            for part in parts:
                if part != OWN_TESTS:
                    self._run_part(part, profile, seed)
                elif self._target.tests and profile.has_own_tests:
                    self._run_own_tests(dataclasses.replace(self._target.tests(), cwd=self._folder))
                if self._given_up():
                    self._result.not_run = "the remaining checks were left out"
                    return
            self._finish(parts)
        finally:
            set_hypothesis_home_dir(None)
            self._reproducer.close()
            self._result.calls = self._session.calls

    @staticmethod
    def _hypothesis_home() -> Path:
        """Hypothesis parses every loaded source file for constants, unless it finds them here."""
        return cache.root() / "hypothesis"

    def _finish(self, parts: Collection[str]) -> None:
        is_whole = set(parts) == set(PARTS) and self._session.process.serves_everything
        if is_whole and self._result.passed:
            self._check_coverage()
        if self._session.process.running:
            self._session.process.finish()

    def _check_coverage(self) -> None:
        capabilities = self._session.process.capabilities
        unproven = {goals.parameter(*each): each for each in self._ledger.unproven()}
        waived = waivers.waived_among(unproven, capabilities)
        recent = [argument for name, argument in unproven.items() if name not in waived]
        for argument in recent[:_MOST_PROOFS] if capabilities >= FEATURES else ():
            self._ledger.prove(argument, self._fails_with, _MOST_CHECKS_REPEATED)
        report_gaps(self._result, self._ledger.reached, self._session.process, self._skipped_rules)

    def _fails_with(self, scenario: Scenario, observer: Observer) -> bool:
        """Whether a check that has passed fails when the observer changes its calls."""
        check = self._new_sequence()
        self._session.observer = observer
        try:
            scenario.run(check)
        except (MissingCapabilityError, UnspecifiedError, DriverError):
            pass
        except Exception:
            # Whatever the check does with a wrong result may raise, as opening a file does.
            return True
        finally:
            self._session.observer = Observer()
        return False

    def _run_part(self, part: str, profile: Profile, seed: int) -> None:
        self._part, failures = part, len(self._result.failures)
        level = self._live_handles()
        if part in MACHINES:
            self._run_machine(part, profile, seed)
        else:
            for scenario in self._scenarios(part, profile, seed):
                if not self._given_up():
                    self._run_scenario(scenario)
        if level is not None and len(self._result.failures) == failures:
            self._check_ownership(part, level)

    def _run_own_tests(self, command: Command) -> None:
        with contextlib.closing(OwnTests(command, self._timeout)) as tests:
            self._result.own_tests = len(tests.names)
            self._result.failures += filter(None, map(tests.run, tests.names))
            for check, reasons in tests.skipped.items():
                self._result.note(check, [f"a prerequisite ({reason})" for reason in reasons])

    def _scenarios(self, part: str, profile: Profile, seed: int) -> Iterable[Scenario]:
        stream = _STREAMS.get(self._target.name, 0)
        sample = operator_sample(profile.sampling[stream > 0], seed % _SEED_STRIDE + stream)
        match part:
            case "operators":
                return operator_scenarios(profile.cases, seed, sample)
            case "hard values":
                return hard_value_scenarios(sample)
            case "probes":
                return probe_scenarios()
            case "arguments":
                return argument_scenarios()
            case "kernels":
                return kernel_scenarios() if self._target.name == "python" else ()
        return SCENARIOS

    def _given_up(self) -> bool:
        if self._stops_at_failure and self._result.failures:
            return True
        return self._hung or self._lost_drivers >= _MOST_LOST_DRIVERS

    def _new_sequence(self) -> Checker:
        self._session.reset()
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        return Checker(self._session, folder, self._target.unfixed, self._placement)

    @contextlib.contextmanager
    def _watching(self, name: str, check: Checker) -> Iterator[None]:
        try:
            yield
        except (MismatchError, DriverError, *_UNUSABLE_ANSWER) as error:
            if not self._found:
                self._first_failure_time = time.monotonic()
            self._found.append((self._describe(name, check, error), self._evidence(check, error)))
            self._hung |= isinstance(error, DriverError) and error.hung
            raise _CheckFailedError from None
        finally:
            if not self._found:
                self._result.exercised.update(check.exercised)
                if check.contexts:
                    self._result.contexts.setdefault(self._part, set()).update(check.contexts)
            check.exercised.clear()
            self._result.note(name, check.session.lacked)
            check.session.lacked.clear()

    def _describe(self, name: str, check: Checker, error: Exception) -> Failure:
        rules = tuple(check.trace.rules)
        listing = check.session.transcript.listing()
        calls = tuple(line.replace(f"{check.folder}/", "") for line in listing)
        if isinstance(error, DriverError):
            return Failure(name, rules, str(error), calls, stderr=error.stderr)
        if not isinstance(error, MismatchError):
            place = traceback.extract_tb(error.__traceback__)[-1]
            actual = f"{error!r} in the suite, at {Path(place.filename).name}:{place.lineno}"
            return Failure(name, rules, "the last results", calls, "what the spec declares", actual)
        claim, difference = error.claim, None
        if isinstance(claim, ValueClaim):
            difference = first_difference(claim.actual, claim.expected, claim.tolerance)
        values = (error.expected, error.actual)
        return Failure(name, rules, error.subject, calls, *values, difference=difference)

    def _evidence(self, check: Checker, error: Exception) -> Evidence:
        claim: Claim | None = error.claim if isinstance(error, MismatchError) else None
        if isinstance(error, DriverError):
            claim = OutcomeClaim("survival")
        exchanges = list(check.session.transcript.exchanges)
        return Evidence(self._suspect(check), exchanges, check.folder, claim)

    def _suspect(self, check: Checker) -> Target:
        return self._target

    def _keep_shortest_failure(self) -> None:
        if self._found:
            shortest, evidence = min(self._found, key=lambda found: len(found[0].calls))
            # Each replay of a hang would take the whole timeout.
            seconds = 0 if self._hung else self._cut_seconds
            self._result.failures.append(self._reproducer.reproduce(shortest, evidence, seconds))
            self._lost_drivers += shortest.expected is None
            self._found.clear()

    def _run_scenario(self, scenario: Scenario) -> None:
        check = self._new_sequence()
        check.trace.applies(*scenario.rules)
        self._session.observer = reach = Reach()
        calls = self._session.calls
        try:
            with self._watching(scenario.name, check):
                scenario.run(check)
                check.settle()
                check.session.drop_all()
            if scenario.shows_difference and scenario.rules[0] in self._target.unfixed:
                self._result.differences.append((scenario.rules[0], scenario.name))
        except MissingCapabilityError:
            self._skipped_rules.update(scenario.rules)
        except (_CheckFailedError, UnspecifiedError):
            pass
        self._session.observer = Observer()
        # A check that ends early, for want of a capability, has still reached what it compared.
        if not self._found:
            self._ledger.add(scenario, reach, self._session.calls - calls)
        self._keep_shortest_failure()

    def _run_machine(self, name: str, profile: Profile, seed: int) -> None:
        def start() -> Machine:
            shrinking_time = time.monotonic() - self._first_failure_time
            if self._found and (self._hung or shrinking_time > profile.shrink_seconds):
                raise _StopShrinking
            check = self._new_sequence()
            return self.machines[name](check, lambda: self._watching(f"{name} machine", check))

        settings = hypothesis.settings(
            max_examples=SEQUENCES_PER_ROUND,
            stateful_step_count=profile.steps,
            database=None,
            deadline=None,
            derandomize=False,
            phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
            print_blob=False,
            report_multiple_bugs=False,
            suppress_health_check=list(hypothesis.HealthCheck),
            verbosity=hypothesis.Verbosity.quiet,
        )
        rounds = math.ceil(profile.rounds / self.machines[name].share_of_rounds)
        for round_ in range(profile.first_round, rounds):
            try:
                if not self._found:
                    seeded = hypothesis.seed(f"{seed} {name} {round_}")(start)
                    run_state_machine_as_test(seeded, settings=settings)  # type: ignore[arg-type]
            except (_CheckFailedError, _StopShrinking, Flaky):
                if not self._found:
                    raise
        self._keep_shortest_failure()

    def _live_handles(self, goal: int = 0) -> int | None:
        """The number of live handles after garbage collection, if the driver can report it."""
        self._session.reset()
        if not self._session.supports("collect"):
            self._result.note("ownership", ["collect"])
            return None
        for _ in range(_COLLECTIONS - 1):
            if (count := self._session.collect()) <= goal:
                return count
        return self._session.collect()

    def _check_ownership(self, part: str, level: int) -> None:
        count = self._live_handles(level)
        self._result.note(part)
        if count is not None and count > level:
            cause = "the live handles, after dropping every object and collecting garbage"
            failure = Failure(part, ("HOST-1",), cause, (), str(level), str(count))
            self._result.failures.append(failure)
        else:
            self._result.exercised["HOST-1"] += 1
