"""Reads the graph and the weights that are to be exported."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_JSON_BYTES
from mxloom_runtime.core.memory import on_host
from mxloom_runtime.formats import json_text
from mxloom_runtime.formats.saving import open_saved
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.onnx.table import form_of
from mxloom_runtime.onnx.translation import Refusals

Weights = str | Mapping[str, NDArray] | Sequence[Mapping[str, NDArray]]
_LOSS_HEADS = frozenset(
    {
        *("SoftmaxOutput", "SVMOutput", "WarpCTC"),
        *("LinearRegressionOutput", "LogisticRegressionOutput", "MAERegressionOutput"),
    }
)
"""Only their gradients depend on their labels."""


def refusal(refusals: Refusals) -> MXNetError:
    def line(cause: str, nodes: Sequence[str]) -> str:
        return f"\n  {cause}, at '{nodes[0]}'" + f" and {len(nodes) - 1} more" * (len(nodes) > 1)

    lines = "".join(line(*each) for each in refusals.items())
    return MXNetError(f"these operators cannot be exported to ONNX:{lines}")


def without_forms(graph: Graph) -> Refusals:
    found: Refusals = {}
    pending = [graph]
    while pending:
        for node, operation in pending.pop().steps:
            pending += operation.kernel.subgraphs
            if not form_of(operation.name):
                found.setdefault(operation.name, []).append(node.name)
    return found


def read_graph(source: Symbol | str) -> Graph:
    if isinstance(source, Symbol):
        return source.graph
    try:
        return building.load(source).graph
    except MXNetError:
        # An operator that mxloom lacks stops the load, but the rest should be named with it.
        found: Refusals = {}
        with suppress(MXNetError, KeyError, TypeError, AttributeError), open_saved(source) as file:
            for entry in _entries(json_text.parse(file.read(MAX_JSON_BYTES), source)):
                if (operator := entry["op"]) != "null" and not form_of(operator):
                    settings = entry.get("attrs") or entry.get("attr") or entry.get("param") or {}
                    operator += f" ({settings['op_type']})" if "op_type" in settings else ""
                    found.setdefault(operator, []).append(entry["name"])
        if found:
            raise refusal(found).within(f"{source}: ") from None
        raise


def _entries(document: Any) -> Iterator[Any]:
    for entry in document["nodes"]:
        yield entry
        for subgraph in entry.get("subgraphs", ()):
            yield from _entries(subgraph)


def read_weights(source: Weights) -> dict[str, NDArray]:
    """By the names of the graph's variables."""
    source = files.load_named(source) if isinstance(source, str) else source
    groups = [source] if isinstance(source, Mapping) else source
    return {re.sub("^(arg|aux):", "", key): each[key] for each in groups for key in each}


def as_numpy(array: NDArray) -> Array:
    return on_host(array.dense())


def for_inference(graph: Graph) -> tuple[Graph, set[Node]]:
    """Gives each loss head a label of its own, which nothing need supply, and returns those too."""
    copies: dict[Node, Node] = {}
    labels = set()

    def copied(value: Output) -> Output:
        return Output(copies.get(value.node, value.node), value.position)

    for node, operation in graph.steps:
        inputs = list(map(copied, node.inputs))
        if operation.name in _LOSS_HEADS:
            labels.add(label := Node(f"{node.name}/unused_label"))
            inputs[1] = Output(label, 0)
        copies[node] = replace(node, inputs=inputs)
    return Graph(list(map(copied, graph.heads))), labels
