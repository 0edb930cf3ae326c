"""Compares every operator with MXNet's recorded results for the same arguments."""

from __future__ import annotations

import functools
import random
from collections.abc import Collection, Iterator, Sequence

from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import library
from mxloom_conformance.operators.cases import Case, load_cases
from mxloom_conformance.operators.examples import verify_example
from mxloom_conformance.operators.hard_values import verify_hard_values
from mxloom_conformance.operators.verifying import verify
from mxloom_conformance.scenarios import Scenario


def operator_sample(step: int, start: int) -> frozenset[str]:
    """One operator in `step`. Consecutive starts together have them all."""
    return frozenset(each.name for each in library().operators[start % step :: step])


def operator_scenarios(count: int, seed: int, sample: Collection[str]) -> Iterator[Scenario]:
    """For each operator, its core cases, `count - 1` other results and about half as many errors.

    The gradients of those in the sample are also compared with finite differences.
    """
    recorded = load_cases()
    for operator in library().operators:
        cases = recorded.get(operator.name, ())
        others = [case for case in cases if not case.core]
        random.Random(f"{seed} {operator.name}").shuffle(others)
        chosen = [case for case in cases if case.core]
        chosen += [case for case in others if case.expected][: max(count - 1, 0)]
        chosen += [case for case in others if not case.expected][: (count + 1) // 2]
        if chosen:
            run = functools.partial(_run, chosen, operator.name in sample)
            yield Scenario(f"operator {operator.name}", (), run)
        if all(case.own for case in cases) and "result" in operator.example:
            example = functools.partial(verify_example, operator)
            yield Scenario(f"example of {operator.name}", (), example)


def hard_value_scenarios(sample: Collection[str]) -> Iterator[Scenario]:
    for name, cases in load_cases().items():
        if name in sample and any(case.hard for case in cases):
            yield Scenario(f"hard values for {name}", (), functools.partial(_run_hard, cases))


def _run(cases: Sequence[Case], with_differences: bool, check: Checker) -> None:
    # MXNet is the one target with absent members. A GPU has other random numbers.
    judged = [c for c in cases if not (c.own and (check.session.absent or check.placement.gpus))]
    for position, case in enumerate(judged):
        # Keep a passing case out of the listing, so that a failure shows only its own calls.
        with check.session.transcript.aside():
            verify(
                check,
                case,
                every_spelling=case.core,
                with_out=case.core and position == 0,
                with_differences=with_differences and (position == 0 or not case.core),
            )


def _run_hard(cases: Sequence[Case], check: Checker) -> None:
    for case in cases:
        for kind in case.hard:
            with check.session.transcript.aside():
                verify_hard_values(check, case, kind)
