"""An input of the wrong shape must be computed with or refused, and never trip up a kernel."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import running
from mxloom_conformance.operators.cases import Case, load_cases
from mxloom_conformance.operators.verifying import spellings
from mxloom_conformance.protocol.session import MismatchError, Outcome
from mxloom_conformance.scenarios import Scenario

_INPUTS_TRIED = 4


def scenarios() -> Iterator[Scenario]:
    for name, cases in load_cases().items():
        case = next((each for each in cases if each.expected and each.inputs), None)
        # An operator that is made of formulas has no shape checks of its own.
        if case and not case.operator.formulas:
            run = functools.partial(_verify, dataclasses.replace(case, training=False))
            yield Scenario(f"misshapen inputs for {name}", ("OP-16",), run)


def _verify(case: Case, check: Checker) -> None:
    node = running.attempt_node(check, case, spellings(check, case)[1][0]).handle()
    for name in list(case.inputs)[:_INPUTS_TRIED]:
        for values in _misshapen(np.asarray(case.inputs[name])):
            with check.session.transcript.aside():
                changed = dataclasses.replace(case, inputs={**case.inputs, name: values})
                inferred = running.attempt_inference(check, node, changed.inputs)
                _require_answer(inferred)
                if inferred.type == "result":
                    _require_answer(_forward(check, changed, node))


def _misshapen(values: Any) -> Iterator[Any]:
    yield values[np.newaxis]
    if values.ndim > 1 and values.size:
        yield values[0]
    if values.ndim and values.size:
        yield np.concatenate([values, values[..., :1]], axis=-1)


def _forward(check: Checker, case: Case, node: Any) -> Outcome:
    arrays = running.make_inputs(check, case)
    bound = check.session.attempt(
        "Symbol.bind",
        node,
        ctx=check.api.context(),
        args={name: arrays[name] for name in case.arguments},
        aux_states={name: arrays[name] for name in case.states},
        grad_req="null",
    )
    return check.session.attempt("Executor.forward", bound.handle()) if bound.value else bound


def _require_answer(outcome: Outcome) -> None:
    if outcome.type not in ("result", "error") or "internal error" in outcome.message:
        expected = "a result, or an error that names its cause"
        raise MismatchError(outcome.function, expected, str(outcome))
