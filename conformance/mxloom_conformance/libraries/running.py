"""Checks the library itself, and then each binding against it."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial

from mxloom_conformance.libraries import oracle, rules
from mxloom_conformance.libraries.checks import model_rule
from mxloom_conformance.libraries.comparing import Mismatch, first_mismatch
from mxloom_conformance.libraries.coverage import MEMBER
from mxloom_conformance.libraries.models import first_departure
from mxloom_conformance.libraries.planning import Case, Findings, Plan, is_usable, note_varying
from mxloom_conformance.libraries.proxies import Caller
from mxloom_conformance.libraries.sequences import Step, run
from mxloom_conformance.libraries.shrinking import shrunk
from mxloom_conformance.libraries.subject import Subject
from mxloom_conformance.libraries.user_rules import try_rule
from mxloom_conformance.libraries.workplace import Workplace, fixed_command
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import MismatchError
from mxloom_conformance.results import Failure, Result
from mxloom_generator.model import Typing
from mxloom_toolchain.command import Command

LIBRARY = "library"
"""The name of the result for the library itself."""

Judge = Callable[[Sequence[Step]], Mismatch | None]

_MOST_FAILURES = 8
_MOST_LOSSES = 3
_WITNESSES, _REPEATS = 4, 4
_COLLECTIONS = 5


def check_library(subject: Subject, plan: Plan, findings: Findings, complete: bool) -> Result:
    """With `complete`, anything that is unreached is a failure."""
    result, coverage = Result(LIBRARY), findings.coverage
    with subject.oracle() as place:
        for steps in findings.misfits.values():
            judge = partial(_misfit, place)
            if found := judge(steps):
                result.failures.append(_failure(subject, place, steps, found, judge))
        for case in plan.cases:
            result.exercised[rules.FITS] += sum(
                o.type == "result" for o in case.expected.observations
            )
            found = first_departure(subject.checks, case.steps, case.expected, result.exercised)
            if found and not result.failed(found.rule):
                judge = partial(_departure, subject, place)
                result.failures.append(_failure(subject, place, case.steps, found, judge))
        _try_rules(subject, place, plan, result)
    for name in map(model_rule, subject.checks.models):
        if not result.exercised[name] and not result.failed(name):
            result.failures.append(Failure(name, (name,), "no result was compared with the model"))
    plan.broken_rules.update(rule for failure in result.failures for rule in failure.rules)
    result.calls = sum(len(case.steps) for case in plan.cases)
    result.unreached = [f"{goal.kind} {goal}" for goal in coverage.unreached()]
    result.exercised[rules.REACHED] = coverage.counts(MEMBER)[0]
    missed = [goal for goal in coverage.unreached() if goal.holder not in subject.checks.skipped]
    if not coverage.reached or (complete and missed):
        cause = f"no successful call reached {', '.join(map(str, missed[:10])) or 'any member'}"
        result.failures.append(Failure("coverage", (rules.REACHED,), f"{cause}; give `examples`"))
    return result


def _misfit(place: Workplace, steps: Sequence[Step]) -> Mismatch | None:
    for at, seen in enumerate(run(place, steps, is_oracle=True).observations):
        if seen.kind == oracle.MISFIT:
            cause = f"{seen.message}; correct the type in the spec"
            return Mismatch(rules.FITS, steps[at].key, at, cause)
    return None


def _departure(subject: Subject, place: Workplace, steps: Sequence[Step]) -> Mismatch | None:
    return first_departure(subject.checks, steps, run(place, steps, is_oracle=True))


def _try_rules(subject: Subject, place: Workplace, plan: Plan, result: Result) -> None:
    for name, rule in subject.checks.rules.items():
        if name not in plan.broken_rules:
            caller = Caller(subject.library, subject.samples, place)
            held, failure = try_rule(rule, caller, place, subject.effort.examples, subject.seed)
            result.exercised[name] += held
            result.failures += filter(None, [failure])


def _failure(
    subject: Subject, place: Workplace, steps: Sequence[Step], found: Mismatch, judge: Judge
) -> Failure:
    """`judge` leaves its calls in the transcript of `place`."""
    calls, unreproduced = place.session.transcript.listing(), None

    def fails(candidate: Sequence[Step]) -> bool:
        nonlocal found, calls
        if not (again := judge(candidate)) or (again.rule, again.key) != (found.rule, found.key):
            return False
        found, calls = again, place.session.transcript.listing()
        return True

    steps = steps[: found.at + 1]
    if not fails(steps):
        unreproduced = "alone, these calls pass, so earlier ones play a part"
    else:
        shrunk(subject.library, steps, fails, subject.effort.shrink_seconds)
    return Failure(
        found.key,
        (found.rule,),
        found.cause,
        tuple(calls),
        found.expected,
        found.actual,
        found.stderr,
        unreproduced=unreproduced,
    )


def check_binding(subject: Subject, plan: Plan, language: str, command: Command) -> Result:
    result, start = Result(language), time.monotonic()
    try:
        _BindingRun(subject, plan, command, result).check()
    except (DriverError, MismatchError) as error:
        stderr = getattr(error, "stderr", "")
        result.failures.append(Failure("the driver", (rules.SURVIVES,), str(error), stderr=stderr))
    result.seconds = time.monotonic() - start
    return result


class _BindingRun:
    def __init__(self, subject: Subject, plan: Plan, command: Command, result: Result) -> None:
        self._subject, self._plan, self._result = subject, plan, result
        self._start = partial(
            Workplace, subject.library, partial(fixed_command, command), subject.timeout
        )
        self._typing = {member.key: member.typing for member in subject.members}
        self._varying = set(plan.varying)
        self._witnesses: list[Workplace] = []
        self._witnesses_open = ExitStack()

    def check(self) -> None:
        result = self._result
        suspects: dict[tuple[str, str], tuple[Case, Mismatch]] = {}
        with self._start() as place:
            level, losses = _live_handles(place), 0
            for case in filter(partial(self._is_served, place), self._plan.cases):
                if found := self._play(place, case):
                    suspects.setdefault((found.rule, found.key), (case, found))
                    losses += found.rule == rules.SURVIVES
                if losses == _MOST_LOSSES:
                    result.not_run = f"stopped after losing the driver {losses} times"
                    break
            else:
                _try_rules(self._subject, place, self._plan, result)
                self._check_release(place, level)
            result.calls = place.session.calls
        if suspects:
            with self._witnesses_open, self._start() as place:
                for case, found in suspects.values():
                    if len(result.failures) < _MOST_FAILURES and not self._is_chance(
                        place, case, found
                    ):
                        result.failures.append(self._shrunk(place, case, found))

    def _witness(self, number: int) -> Workplace:
        """Another Python, whose hashes and random numbers are its own."""
        while len(self._witnesses) <= number:
            self._witnesses.append(self._witnesses_open.enter_context(self._subject.oracle()))
        return self._witnesses[number]

    def _is_served(self, place: Workplace, case: Case) -> bool:
        families = {self._typing.get(step.key) for step in case.steps}
        return all(place.session.supports(f"{each}_members") for each in Typing if each in families)

    def _play(self, place: Workplace, case: Case) -> Mismatch | None:
        actual, tally = run(place, case.steps), self._result.exercised
        found = first_mismatch(case.steps, case.expected, actual, self._varying, tally)
        found = found or first_departure(self._subject.checks, case.steps, actual, tally)
        return found if found and found.rule not in self._plan.broken_rules else None

    def _is_chance(self, place: Workplace, case: Case, found: Mismatch) -> bool:
        """Whether the library's own result varies there, which two runs did not show."""
        if found.rule == rules.SURVIVES:
            return False
        steps = case.steps[: found.at + 1]
        actual = run(place, steps)
        is_steady = first_mismatch(steps, case.expected, actual, self._varying)
        first = run(self._witness(0), steps, is_oracle=True)
        for number in range(_WITNESSES if is_steady else 3 * _WITNESSES):
            for _ in range(_REPEATS):
                again = run(self._witness(number), steps, is_oracle=True)
                note_varying(steps, first, again, self._varying)
            if found.member(steps) in self._varying:
                return True
        # A result that depends on the clock has changed since the plan was made.
        has_changed = first_mismatch(steps, case.expected, first, self._varying)
        return bool(has_changed) and not first_mismatch(steps, first, actual, self._varying)

    def _shrunk(self, place: Workplace, case: Case, found: Mismatch) -> Failure:
        def judge(steps: Sequence[Step]) -> Mismatch | None:
            expected = run(self._witness(0), steps, is_oracle=True)
            seen = expected.observations
            if len(seen) < len(steps) or not all(map(is_usable, seen)):
                return None
            actual = run(place, steps)
            found = first_mismatch(steps, expected, actual, self._varying)
            return found or first_departure(self._subject.checks, steps, actual)

        run(place, case.steps[: found.at + 1])
        return _failure(self._subject, place, case.steps, found, judge)

    def _check_release(self, place: Workplace, level: int) -> None:
        if (count := _live_handles(place, level)) > level:
            cause = "the live handles, after dropping every object and collecting garbage"
            failure = Failure("ownership", (rules.RELEASES,), cause, (), str(level), str(count))
            self._result.failures.append(failure)
        else:
            self._result.exercised[rules.RELEASES] += 1


def _live_handles(place: Workplace, goal: int = 0) -> int:
    place.reset()
    for _ in range(_COLLECTIONS):
        if (count := place.session.collect()) <= goal:
            break
    return count
