"""Most float32 kernels are compiled, so a gradient in float64 comes from other code."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import running
from mxloom_conformance.operators.cases import Case, load_cases
from mxloom_conformance.operators.verifying import spellings
from mxloom_conformance.scenarios import Scenario

_PRECISION = 1e-4
"""The recorded values have float32's rounding."""


def scenarios() -> Iterator[Scenario]:
    for name, cases in load_cases().items():
        smooth = [c for c in cases if c.core and c.expected and c.expected.smooth and not c.own]
        if chosen := [case for case in smooth if case.dtype == "float32" and not case.dtypes]:
            yield Scenario(f"{name} in float64", ("OP-14",), functools.partial(_verify, chosen))


def _verify(cases: Sequence[Case], check: Checker) -> None:
    for case in cases:
        assert case.expected
        with check.session.transcript.aside():
            precise = dataclasses.replace(case, dtype="float64")
            node = running.attempt_node(check, precise, spellings(check, case)[1][0]).handle()
            observed = running.in_graph(check, precise, node)
            for position, values in enumerate(case.expected.outputs):
                check.close(f"output {position}", observed.outputs[position], values, _PRECISION)
            for name, values in case.expected.gradients.items():
                subject = f"the gradient of {name}"
                check.close(subject, observed.gradients[name], values, _PRECISION)
