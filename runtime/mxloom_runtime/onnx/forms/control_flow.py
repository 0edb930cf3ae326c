"""The operators that contain graphs. The spec does not declare them, so they are listed here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mxloom_runtime.onnx.site import Form, NoFormError, Site
from mxloom_runtime.onnx.values import BOOL, INT64, Value, product


def _run(at: Site, part: Any, inputs: Sequence[Value]) -> list[Value]:
    return at.translate(part.graph, [inputs[position] for position in part.positions])


def _holds(at: Site, part: Any, inputs: Sequence[Value]) -> Value:
    return _run(at, part, inputs)[0].cast(BOOL).reshape([])


def _shaped_like(value: Value, model: Value) -> Value:
    return replace(value, shape=model.shape, sample=model.sample)


def inline(at: Site, *inputs: Value) -> list[Value]:
    if type(at.kernel).__name__ == "Quantized":
        raise NoFormError("quantized")
    return _run(at, at.kernel.parts[0], inputs)


def condition(at: Site, *inputs: Value) -> list[Value]:
    test, if_true, if_false = at.kernel.parts
    results: list[Value] = []

    def branch(part: Any) -> Any:
        def build() -> list[Value]:
            results[:] = _run(at, part, inputs)
            return results

        return at.graph.body([], build)

    branches = {"then_branch": branch(if_true), "else_branch": branch(if_false)}
    dtypes = [result.dtype for result in results]
    return at.graph.apply_many("If", [_holds(at, test, inputs)], dtypes, **branches)


def foreach(at: Site, *inputs: Value) -> list[Value]:
    count, stacked = len(at["in_data_locs"]), at["num_out_data"]
    states = [inputs[position] for position in at.kernel.carried]
    # One step of a vector has the shape (1,).
    sequences = [each if each.rank > 1 else each.unsqueeze(1) for each in inputs[:count]]
    results: list[Value] = []

    def step(*arguments: Value) -> list[Value]:
        rows = [
            replace(
                row, shape=(whole.shape or ())[1:] or (1,), sample=(whole.sample or ())[1:] or (1,)
            )
            for row, whole in zip(arguments[len(states) :], inputs, strict=False)
        ]
        carried = map(_shaped_like, arguments, states)
        outputs = _run(at, at.kernel.parts[0], [*rows, *carried, *inputs[count + len(states) :]])
        results[:] = outputs[stacked:] + outputs[:stacked]
        return results

    operands = [*states, *sequences]
    body = at.graph.body([each.dtype for each in operands], step)
    dtypes = [result.dtype for result in results]
    outputs = at.graph.apply_many("Scan", operands, dtypes, body=body, num_scan_inputs=count)
    return outputs[len(states) :] + outputs[: len(states)]


def while_loop(at: Site, *inputs: Value) -> list[Value]:
    """The stacked outputs are padded with zeros to `max_iterations` rows."""
    (test, work), carried, stacked = at.kernel.parts, at.kernel.carried, at["num_out_data"]
    states = [inputs[position] for position in carried]
    results: list[Value] = []

    def step(_: Value, going: Value, *before: Value) -> list[Value]:
        current = list(inputs)
        for position, state in zip(carried, before, strict=True):
            current[position] = _shaped_like(state, inputs[position])
        results[:] = _run(at, work, current)
        for position, state in zip(carried, results[stacked:], strict=True):
            current[position] = state
        return [_holds(at, test, current), *results[stacked:], *results[:stacked]]

    body = at.graph.body([INT64, BOOL, *(state.dtype for state in states)], step, scalars=2)
    operands = [at.graph.number(at["max_iterations"]), _holds(at, test, inputs), *states]
    dtypes = [result.dtype for result in results[stacked:] + results[:stacked]]
    outputs = at.graph.apply_many("Loop", operands, dtypes, body=body)
    stacks = []
    # A loop that never runs does not tell the shapes of its rows, so one more step is built.
    for stack, row in zip(outputs[len(states) :], _run(at, work, inputs), strict=False):
        sizes, flat = [at["max_iterations"], *row.sizes], stack.reshape([-1])
        stacks.append(flat.pad([0], [product(sizes) - flat.size(0)]).reshape(sizes))
    return stacks + outputs[: len(states)]


FORMS: dict[str, Form] = {
    "_foreach": foreach,
    "_while_loop": while_loop,
    "_cond": condition,
    **dict.fromkeys(("_CachedOp", "_sg_mkldnn_conv", "_sg_mkldnn_fully_connected"), inline),
}
