"""Infers the storage types of the gradient arrays that binding allocates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.operators.sparse import dispatch


def gradient_stypes(graph: Graph, variables: Mapping[Node, str]) -> dict[Node, str]:
    """`variables` has the storage type of each of the graph's."""
    stypes = {Output(node, 0): stype for node, stype in variables.items()}
    for node, operation in graph.steps:
        found = dispatch.storage_types(operation, [stypes[source] for source in node.inputs])
        stypes.update(zip(node.outputs(), found, strict=True))
    terms: dict[Output, list[str]] = defaultdict(list)
    for head in graph.heads:
        terms[head].append(stypes[head])
    for node, operation in reversed(graph.steps):
        heads = [_of_sum(terms[output]) for output in node.outputs()]
        inputs = [stypes[source] for source in node.inputs]
        found = dispatch.gradient_storage_types(operation, inputs, heads)
        for source, stype in zip(node.inputs, found, strict=True):
            terms[source].append(stype)
    return {node: _of_sum(terms[Output(node, 0)]) for node in variables}


def _of_sum(terms: Sequence[str]) -> str:
    return terms[0] if len(terms) == 1 or set(terms) == {"row_sparse"} else "default"
