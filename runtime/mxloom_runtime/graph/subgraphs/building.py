"""Makes the node of a loop or a condition from the symbols that its functions returned.

Each function ran in an attribute scope of its own. The nodes with that attribute become a
subgraph, and everything else that they read becomes an input of the new node.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.traversal import sources_first
from mxloom_runtime.graph.subgraphs.table import operation
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators import table

_OWNER = "__subgraph_name__"


def _outputs(symbols: Sequence[Symbol]) -> list[Output]:
    return [symbol.sole_output() for symbol in symbols]


def _cut(owner: str, symbols: Sequence[Symbol]) -> tuple[Graph, list[Output]]:
    """The subgraph, and the outer value that each of its variables stands for."""

    def inner(values: Sequence[Output]) -> list[Node]:
        return [
            v.node for v in values if v.node.operation and v.node.attributes.get(_OWNER) == owner
        ]

    moved: dict[Output, Output] = {}

    def inside(value: Output) -> Output:
        if value not in moved:
            attributes = {} if value.node.operation else dict(value.node.attributes)
            moved[value] = Output(Node(value.name, None, (), attributes), 0)
        return moved[value]

    results = _outputs(symbols)
    for node in sources_first(inner(results), lambda node: inner(node.inputs)):
        copy = replace(node, inputs=list(map(inside, node.inputs)))
        moved.update(zip(node.outputs(), copy.outputs(), strict=True))
    heads: dict[Output, None] = {}
    for head in map(inside, results):
        # MXNet needs each output to be a value of its own.
        if head in heads or not head.node.operation:
            name = f"{owner}_copy{len(heads)}"
            heads[Output(Node(name, table.operation("_copy", {}), [head]), 0)] = None
        else:
            heads[head] = None
    graph, outer = Graph(list(heads)), {value.node: key for key, value in moved.items()}
    return graph, [outer[node] for node in graph.variables]


def _places(read: Sequence[Output], wanted: Sequence[Symbol], what: str) -> list[int]:
    places = {value: at for at, value in enumerate(read)}
    for number, value in enumerate(_outputs(wanted)):
        if value not in places:
            raise PreconditionError(f"the body of a loop must use {what} {number}")
    return [places[value] for value in _outputs(wanted)]


def _node(
    operator: str, graphs: Sequence[Graph], inputs: Sequence[Output], settings: Mapping[str, Any]
) -> list[Symbol]:
    counts = {"num_args": len(graphs) + len(inputs), "num_outputs": len(graphs[-1].heads)}
    applied = operation(operator, {**counts, **settings}, graphs, len(inputs))
    node = building.node(applied, [Symbol([value]) for value in inputs], None)
    return [Symbol([head]) for head in node.heads]


def foreach_node(
    owner: str,
    sequences: Sequence[Symbol],
    states: Sequence[Symbol],
    variables: Sequence[Symbol],
    results: Sequence[Symbol],
) -> list[Symbol]:
    graph, read = _cut(owner, results)
    data_locs = _places(read, variables[: len(sequences)], "sequence")
    state_locs = _places(read, variables[len(sequences) :], "state")
    remain_locs = sorted(set(range(len(read))) - {*data_locs, *state_locs})
    settings = {
        "num_out_data": len(results) - len(states),
        "in_data_locs": data_locs,
        "in_state_locs": state_locs,
        "remain_locs": remain_locs,
    }
    inputs = [*_outputs([*sequences, *states]), *(read[at] for at in remain_locs)]
    return _node("_foreach", [graph], inputs, settings)


def _shared_inputs(
    owners: Sequence[str], results: Sequence[Sequence[Symbol]]
) -> tuple[list[Graph], list[Output], list[list[int]]]:
    """The subgraphs, all that they read, and the positions in that of what each reads."""
    if len(owners) != len(results):
        raise PreconditionError(f"{len(results)} subgraphs were given {len(owners)} names")
    cuts = list(map(_cut, owners, results))
    positions: dict[Output, int] = {}
    locs = [[positions.setdefault(value, len(positions)) for value in read] for _, read in cuts]
    return [graph for graph, _ in cuts], list(positions), locs


def while_loop_node(
    owners: Sequence[str],
    states: Sequence[Symbol],
    variables: Sequence[Symbol],
    condition: Symbol,
    results: Sequence[Symbol],
    max_iterations: int,
) -> list[Symbol]:
    if len(variables) != len(states):
        raise PreconditionError(f"{len(variables)} loop variables were given {len(states)} values")
    graphs, read, (cond_locs, func_locs) = _shared_inputs(owners, [[condition], results])
    settings = {
        "num_out_data": len(results) - len(states),
        "max_iterations": max_iterations,
        "cond_input_locs": cond_locs,
        "func_input_locs": func_locs,
        "func_var_locs": _places([read[at] for at in func_locs], variables, "loop variable"),
    }
    initial = dict(zip(_outputs(variables), _outputs(states), strict=True))
    return _node("_while_loop", graphs, [initial.get(value, value) for value in read], settings)


def cond_node(
    owners: Sequence[str], condition: Symbol, if_true: Sequence[Symbol], if_false: Sequence[Symbol]
) -> list[Symbol]:
    graphs, read, locs = _shared_inputs(owners, [[condition], if_true, if_false])
    names = ("cond_input_locs", "then_input_locs", "else_input_locs")
    return _node("_cond", graphs, read, dict(zip(names, locs, strict=True)))
