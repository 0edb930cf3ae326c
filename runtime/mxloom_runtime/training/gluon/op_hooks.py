"""Runs a graph one operator at a time, and shows each one's arrays to a callback."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Output
from mxloom_runtime.operators.table import Operation

OperatorHook = Callable[[str, str, NDArray], None]


def run_observed(
    graph: Graph, operands: Sequence[NDArray], callback: OperatorHook, monitor_all: bool
) -> list[NDArray]:
    given = dict(zip(graph.variables, operands, strict=True))
    shapes = inference.infer_shapes(graph, {node: array.shape for node, array in given.items()})
    values = {Output(node, 0): array for node, array in given.items()}
    for node, operation in inference.sized_steps(graph, shapes):
        inputs = [values[source] for source in node.inputs]
        for position, array in enumerate(inputs if monitor_all else ()):
            callback(f"{node.name}_{_input_name(operation, position)}", operation.name, array)
        with node.blamed():
            values.update(zip(node.outputs(), imperative.run(operation, inputs), strict=True))
        for output in node.outputs():
            callback(output.name, operation.name, values[output])
    return [values[head] for head in graph.heads]


def _input_name(operation: Operation, position: int) -> str:
    if operation.variadic:
        return f"arg{position}"
    # MXNet does not know the name of this operator's input.
    return "input0" if operation.name == "Activation" else operation.inputs[position].name
