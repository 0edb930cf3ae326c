"""Compares a driver's result for one case with the recorded one."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker, require_error
from mxloom_conformance.coverage.goals import functions_by_operator
from mxloom_conformance.operators import options, running
from mxloom_conformance.operators.cases import Case, Expected
from mxloom_conformance.protocol.session import MismatchError, Outcome
from mxloom_conformance.protocol.values import Handle
from mxloom_generator.model import Function

_STEP = 1e-5
_SLOPE_TOLERANCE = 1e-3


def verify(
    check: Checker,
    case: Case,
    *,
    every_spelling: bool,
    with_out: bool = False,
    with_differences: bool = True,
) -> None:
    on_arrays, in_graphs = spellings(check, case)
    if not every_spelling:
        on_arrays, in_graphs = on_arrays[:1], in_graphs[:1]
    if case.expected is None:
        with check.rule("OP-16"):
            _verify_refusal(check, case, on_arrays, in_graphs)
        return
    with check.rule("OP-14"):
        for key in on_arrays:
            _compare(check, case.expected, observed := running.on_arrays(check, case, key))
            if with_out:
                options.verify_on_arrays(check, case, key, observed.outputs)
        for spelling in in_graphs:
            node = running.attempt_node(check, case, spelling).handle()
            if spelling == in_graphs[0] and case.expected.inferred:
                _compare_inference(check, case, case.expected, node)
            observed = running.in_graph(check, case, node)
            _compare(check, case.expected, observed)
            if spelling and case.core:
                options.verify_node(check, case, spelling)
    if case.expected.smooth and in_graphs and with_differences:
        with check.rule("OP-15"):
            compare_with_differences(check, case, node, observed.gradients)


def spellings(check: Checker, case: Case) -> tuple[Sequence[str], Sequence[str | None]]:
    """The keys that apply the operator to arrays, and those that apply it to symbols."""
    served = [
        function
        for function in _functions(case.name)
        if function.key not in check.session.absent
        and (function.typing is None or check.session.supports(f"{function.typing}_members"))
    ]
    in_graphs = [function.key for function in served if function.namespace.startswith("sym")]
    on_arrays = [function.key for function in served if function.key not in in_graphs]
    # With no symbol function, test the operator through JSON, unless the target lacks it.
    lacking = any(f.located and f.key in check.session.absent for f in _functions(case.name))
    return on_arrays, in_graphs or [None] * (not lacking)


def compare_with_differences(
    check: Checker, case: Case, node: Handle, gradients: dict[str, Any]
) -> None:
    """Checks each gradient against finite differences along one direction, in float64."""
    for name, gradient in gradients.items():
        direction, heights = running.pattern(gradient.shape, 3), []
        for step in (_STEP, -_STEP):
            inputs = {**case.inputs, name: np.asarray(case.inputs[name]) + step * direction}
            moved = dataclasses.replace(case, inputs=inputs, dtype="float64")
            outputs = running.in_graph(check, moved, node, backward=False).outputs
            weighted = (out * running.pattern(out.shape, at) for at, out in enumerate(outputs))
            heights.append(sum(each.sum() for each in weighted))
        slope, terms = (heights[0] - heights[1]) / (2 * _STEP), gradient * direction
        if not abs(terms.sum() - slope) <= _SLOPE_TOLERANCE * max(1, np.abs(terms).max()):
            subject = f"the slope that the gradient of {name} gives"
            raise MismatchError(subject, f"{slope:g}, by finite differences", f"{terms.sum():g}")


def _functions(name: str) -> Sequence[Function]:
    return functions_by_operator().get(name, ())


def _compare(check: Checker, expected: Expected, observed: running.Observed) -> None:
    dtypes = [output.dtype.name for output in observed.outputs]
    check.equal("the dtypes of the outputs", dtypes, expected.dtypes)
    groups: tuple[tuple[str, dict[Any, Any], dict[Any, Any]], ...] = (
        ("output", dict(enumerate(observed.outputs)), dict(enumerate(expected.outputs))),
        ("state", observed.states, expected.states),
        ("the gradient of", observed.gradients, expected.gradients),
    )
    for subject, found, wanted in groups:
        for name, values in wanted.items():
            # The recorded values have float32 precision.
            check.close(f"{subject} {name}", found[name].astype(np.float32), values)


def _compare_inference(check: Checker, case: Case, expected: Expected, node: Handle) -> None:
    groups = (case.arguments, case.states)
    arguments, states = ([list(np.shape(case.inputs[n])) for n in names] for names in groups)
    outputs = [list(np.shape(output)) for output in expected.outputs]
    given = {name: case.inputs[name] for name in case.arguments}
    shapes = running.attempt_inference(check, node, given).result()
    check.equal("the inferred shapes", shapes, [arguments, outputs, states])


def _verify_refusal(
    check: Checker, case: Case, on_arrays: Sequence[str], in_graphs: Sequence[str | None]
) -> None:
    for key in on_arrays:
        arrays = running.make_inputs(check, case)
        _require_refusal(running.attempt(check, case, key, arrays))
    for spelling in in_graphs:
        built = running.attempt_node(check, case, spelling)
        if built.type == "result":
            inferred = running.attempt_inference(check, built.handle(), case.inputs)
            _require_refusal(inferred, f"Error in operator {running.NODE}:")
        else:
            _require_refusal(built)


def _require_refusal(outcome: Outcome, containing: str = "") -> None:
    require_error(outcome, None, containing)
