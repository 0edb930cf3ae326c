"""Compares every operator with MXNet's recorded results for the same arguments."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterator

from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import library
from mxloom_conformance.operators.cases import Case, load_cases
from mxloom_conformance.operators.examples import verify_example
from mxloom_conformance.operators.verifying import verify
from mxloom_conformance.scenarios import Scenario


def operator_scenarios(count: int, seed: int) -> Iterator[Scenario]:
    """For each operator, `count` recorded results and half as many recorded errors."""
    recorded = load_cases()
    for operator in library().operators:
        cases = list(recorded.get(operator.name, ()))
        random.Random(f"{seed} {operator.name}").shuffle(cases)
        # A case with gradients comes first, so that every run differentiates every operator.
        results = [case for case in cases if case.expected]
        results.sort(key=lambda case: case is not next((c for c in cases if c.training), None))
        refusals = [case for case in cases if not case.expected]
        if chosen := results[:count] + refusals[: (count + 1) // 2]:
            yield Scenario(f"operator {operator.name}", (), functools.partial(_run, chosen))
        elif not cases and "result" in operator.example:
            example = functools.partial(verify_example, operator)
            yield Scenario(f"operator {operator.name}", (), example)


def _run(cases: list[Case], check: Checker) -> None:
    for position, case in enumerate(cases):
        # Keep a passing case out of the listing, so that a failure shows only its own calls.
        with check.session.transcript.aside():
            verify(check, case, every_spelling=position == 0)
