"""Turns a recorded computation into a graph."""

from __future__ import annotations

from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.autograd.tape import Composite, Entry, Step
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators import table


def recorded_graph(array: NDArray) -> Symbol:
    """Each array that the computation read becomes a variable."""
    if not array.live_entry:
        raise MXNetError("this array is not in a recorded graph")
    outputs: dict[object, Output] = {}

    def output_of(key: object) -> Output:
        if key not in outputs:
            outputs[key] = Output(Node(f"var{len(outputs)}"), 0)
        return outputs[key]

    for number, step in enumerate(tape.history([array.live_entry])):
        pairs = zip(step.sources, step.inputs, strict=True)
        inputs = [output_of(source or version) for source, version in pairs]
        for position, output in enumerate(_nodes_of(step, inputs, f"node{number}")):
            entry: Entry = (step, position)
            outputs[entry] = output
    return Symbol([output_of(array.live_entry)])


def _nodes_of(step: Step, inputs: list[Output], name: str) -> list[Output]:
    if isinstance(step.kernel, Composite):
        graph = step.call.saved.run.plan.graph
        moved = {Output(n, 0): each for n, each in zip(graph.variables, inputs, strict=True)}
        for node, operation in graph.steps:
            copy = Node(f"{name}_{node.name}", operation, [moved[each] for each in node.inputs])
            moved.update(zip(node.outputs(), copy.outputs(), strict=True))
        return [moved[head] for head in graph.heads if head.node.operation]
    if not table.exists(step.name) or type(step.kernel) is not table.kernel_class(
        table.definition(step.name).name
    ):
        raise MXNetError(f"the recorded step '{step.name}' has no operator in graphs")
    return Node(name, table.operation(step.name, step.kernel.settings), inputs).outputs()
