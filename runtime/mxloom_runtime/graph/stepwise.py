"""Runs a graph one eager operator at a time, so that the tape records each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import Context
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.operators.table import Operation


def run_steps(
    steps: Sequence[tuple[Node, Operation]],
    variables: Mapping[Node, NDArray],
    heads: Sequence[Output],
    observer: Callable[[str, NDArray], None] | None = None,
) -> list[NDArray]:
    """Each intermediate value is dropped after its last reader."""
    values = {Output(node, 0): array for node, array in variables.items()}
    last_readers = {source: node for node, _ in steps for source in node.inputs}
    kept = set(heads)
    for node, operation in steps:
        with node.blamed():
            outputs = imperative.run(operation, [values[source] for source in node.inputs])
        for value, array in zip(node.outputs(), outputs, strict=True):
            values[value] = array
            if observer:
                observer(value.name, array.duplicate())
        for source in {*node.inputs} - kept:
            if last_readers[source] is node:
                del values[source]
    return [values[head] for head in heads]


def run_dynamic(
    graph: Graph,
    arrays: Sequence[NDArray],
    context: Context,
    observer: Callable[[str, NDArray], None] | None = None,
) -> list[NDArray]:
    """For a graph in which some shapes depend on values, so that no plan can be made."""
    variables, steps = dict(zip(graph.variables, arrays, strict=True)), graph.steps
    if any(inference.leaves_size_open(operation) for _, operation in steps):
        shapes = inference.infer_shapes(graph, {n: array.shape for n, array in variables.items()})
        steps = inference.sized_steps(graph, shapes)
    with scope.entered(scope.changed(context=context)):
        return run_steps(steps, variables, graph.heads, observer)
