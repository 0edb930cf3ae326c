"""Makes one case's call through a driver, on arrays or in a graph."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.model.tensor import Array
from mxloom_conformance.operators.cases import Case
from mxloom_conformance.protocol.session import Outcome
from mxloom_conformance.protocol.values import Handle

NODE = "top"


@dataclass(frozen=True)
class Observed:
    """Host arrays."""

    outputs: list[Any]
    states: dict[str, Any]
    gradients: dict[str, Any]

    def described(self) -> Iterator[tuple[str, Any]]:
        yield from ((f"output {position}", each) for position, each in enumerate(self.outputs))
        yield from ((f"state {name}", each) for name, each in self.states.items())
        yield from ((f"the gradient of {name}", each) for name, each in self.gradients.items())


def pattern(shape: tuple[int, ...], start: int = 0) -> Array:
    """Fixed, uneven values, for head gradients and directions."""
    return (((start + np.arange(np.prod(shape))) * 7 % 11 - 4.5) / 4).reshape(shape)


def make_arrays(check: Checker, case: Case, values: Mapping[str, Any]) -> dict[str, Handle]:
    return {
        name: check.api.array(value, dtype=case.dtypes.get(name, case.dtype))
        for name, value in values.items()
    }


def make_inputs(check: Checker, case: Case) -> dict[str, Handle]:
    """A call leaves all but its states as they are, so one case's calls share the other arrays."""
    if case.variadic:
        # The updates of several weights have their states among these.
        return make_arrays(check, case, case.inputs)
    states = make_arrays(check, case, {name: case.inputs[name] for name in case.states})
    return {
        name: states.get(name)
        or check.api.shared_array(case.inputs[name], case.dtypes.get(name, case.dtype), name)
        for name in case.inputs
    }


def attempt(
    check: Checker, case: Case, key: str, operands: Mapping[str, Handle], **more: object
) -> Outcome:
    """`key` is one of the operator's functions or methods."""
    named: dict[str, Any] = dict(operands)
    if case.variadic:
        named = {case.variadic.name: list(operands.values())}
    receiver = named.pop(next(iter(named))) if key[0].isupper() else None
    return check.session.attempt(key, receiver, **named, **case.settings, **more)


def attempt_node(check: Checker, case: Case, key: str | None, **more: object) -> Outcome:
    """With no key, the node is loaded from JSON, as for an operator that has no function."""
    if key:
        variables = {name: check.api.shared_variable(name) for name in case.inputs}
        return attempt(check, case, key, variables, name=NODE, **more)
    given = check.session.observer.arguments(case.name, case.settings)
    settings = {name: str(value) for name, value in given.items()}
    count = len(case.inputs)
    if case.operator.count_param:
        settings[case.operator.count_param] = str(count)
    nodes: list[Any] = [{"op": "null", "name": name, "inputs": []} for name in case.inputs]
    inputs = [[position, 0, 0] for position in range(count)]
    graph = {
        "nodes": [*nodes, {"op": case.name, "name": NODE, "attrs": settings, "inputs": inputs}],
        "arg_nodes": list(range(count)),
        "heads": [[count, 0, 0]],
        "attrs": {"mxnet_version": ["int", 10901]},
    }
    outcome = check.session.attempt("sym.load_json", json_str=json.dumps(graph))
    if outcome.type == "result":
        check.session.observer.returned(case.name, given, outcome.value)
    return outcome


def attempt_inference(check: Checker, node: Handle, values: Mapping[str, Any]) -> Outcome:
    shapes = {name: np.shape(value) for name, value in values.items()}
    return check.session.attempt("Symbol.infer_shape", node, shapes=shapes)


def on_arrays(check: Checker, case: Case, key: str) -> Observed:
    call, arrays = check.session.call, make_inputs(check, case)
    for name in case.differentiated:
        call("NDArray.attach_grad", arrays[name])
    reseed(check, case)
    with check.session.scope("autograd.record") if case.training else contextlib.nullcontext():
        result = attempt(check, case, key, arrays, **place(check, case)).result()
    heads = result if isinstance(result, list) else [result]
    outputs = _read_outputs(check, heads)
    if case.training:
        call("autograd.backward", heads=heads, head_grads=_head_gradients(check, outputs))
    gradients = {name: check.api.make("NDArray.grad", arrays[name]) for name in case.differentiated}
    return _observed(check, case, outputs, arrays, gradients)


def in_graph(check: Checker, case: Case, node: Handle, *, backward: bool = True) -> Observed:
    call, arrays = check.session.call, make_inputs(check, case)
    wanted = case.differentiated if backward else []
    # Start nonzero, to detect a gradient that is accumulated or never written.
    stale = {name: np.full(np.shape(case.inputs[name]), 9) for name in wanted}
    gradients = make_arrays(check, case, stale)
    options: dict[str, object] = {"args_grad": gradients} if gradients else {"grad_req": "null"}
    if case.states:
        options["aux_states"] = {name: arrays[name] for name in case.states}
    arguments = {name: arrays[name] for name in case.arguments}
    executor = check.api.make(
        "Symbol.bind", node, ctx=check.api.context(), args=arguments, **options
    )
    reseed(check, case)
    heads = call("Executor.forward", executor, is_train=case.training)
    outputs = _read_outputs(check, heads)
    if gradients:
        call("Executor.backward", executor, out_grads=_head_gradients(check, outputs))
    return _observed(check, case, outputs, arrays, gradients)


def reseed(check: Checker, case: Case) -> None:
    if case.own:
        check.session.call("random.seed", seed_state=1)


def place(check: Checker, case: Case) -> dict[str, Handle]:
    """An operator without inputs must be told where to make its result."""
    if case.inputs or not check.placement.gpus:
        return {}
    return {"ctx": check.api.context()}


def _read_outputs(check: Checker, heads: list[Handle]) -> list[Any]:
    check.placed("an output", heads, [None] * len(heads))
    return [check.api.read(head) for head in heads]


def _head_gradients(check: Checker, outputs: list[Any]) -> list[Handle]:
    return [
        check.api.shared_array(pattern(output.shape, position), output.dtype.name, "head")
        for position, output in enumerate(outputs)
    ]


def _observed(
    check: Checker,
    case: Case,
    outputs: list[Any],
    arrays: Mapping[str, Handle],
    gradients: Mapping[str, Handle],
) -> Observed:
    states = {name: check.api.read(arrays[name]) for name in case.states}
    return Observed(outputs, states, {name: check.api.read(g) for name, g in gradients.items()})
