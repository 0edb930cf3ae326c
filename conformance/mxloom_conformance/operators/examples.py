"""Runs an operator's example from the spec, the only reference for an operator that MXNet lacks."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.trace import UnspecifiedError
from mxloom_conformance.operators import options, running
from mxloom_conformance.operators.cases import Case
from mxloom_conformance.operators.verifying import spellings
from mxloom_generator.model import Operator


def example_case(operator: Operator) -> tuple[Case, Any]:
    """The example's call, and its result."""
    settings: dict[str, Any] = {name: _listed(value) for name, value in operator.example.items()}
    result, dtypes = settings.pop("result"), settings.pop("dtypes", ())
    inputs: dict[str, Any] = {}
    for operand in (each for each in operator.inputs if each.name in settings):
        value = settings.pop(operand.name)
        numbered = {f"arg{n}": item for n, item in enumerate(value)} if operand.variadic else None
        inputs |= numbered or {operand.name: value}
    by_name = dict(zip(inputs, dtypes, strict=False))
    return Case(operator.name, settings, inputs, dtypes=by_name, own=True), result


def verify_example(operator: Operator, check: Checker) -> None:
    """On arrays and in a graph, under every name that the driver serves."""
    if check.session.absent:
        # Only MXNet has absent members, and it cannot run an operator that it lacks.
        raise UnspecifiedError
    case, result = example_case(operator)
    on_arrays, in_graphs = spellings(check, case)
    observed = []
    for key in on_arrays:
        observed.append(running.on_arrays(check, case, key))
        options.verify_on_arrays(check, case, key, observed[-1].outputs)
    for spelling in in_graphs:
        node = running.attempt_node(check, case, spelling).handle()
        observed.append(running.in_graph(check, case, node))
        if spelling:
            options.verify_node(check, case, spelling)
    # A graph that comes from JSON shows only the first of several outputs.
    shows_first = in_graphs == [None] and (operator.variable_outputs or len(operator.outputs) > 1)
    for outputs in (each.outputs for each in observed):
        # With variable outputs, the rank tells a list of results from a single one.
        is_list = len(outputs) > 1 or (shows_first and np.ndim(result[0]) == outputs[0].ndim)
        results = result[: len(outputs)] if is_list else [result]
        for position, (output, expected) in enumerate(zip(outputs, results, strict=True)):
            check.close(f"output {position}", output.astype(np.float32), expected)


def _listed(value: object) -> Any:
    return [_listed(item) for item in value] if isinstance(value, tuple) else value
