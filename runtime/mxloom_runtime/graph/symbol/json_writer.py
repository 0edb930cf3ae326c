"""Writes a graph in the JSON dialect of MXNet 1.9.1."""

from __future__ import annotations

import json
from itertools import accumulate
from typing import Any

from mxloom_runtime.core.shape_convention import is_np_shape
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.graph.symbol.naming import is_free_form
from mxloom_runtime.graph.symbol.upgrades import BUILT_IN_CUSTOM

_MXNET_VERSION = 10901
_CUSTOM_TYPES = {operator: op_type for op_type, operator in BUILT_IN_CUSTOM.items()}


def write(graph: Graph) -> str:
    document = _document(graph)
    convention = {"is_np_shape": ["int", 1]} if is_np_shape() else {}
    document["attrs"] = {**convention, "mxnet_version": ["int", _MXNET_VERSION]}
    # MXNet's reader does not support \u escapes.
    nodes = ",\n".join(f"    {json.dumps(n, ensure_ascii=False)}" for n in document.pop("nodes"))
    members = [
        f'  "nodes": [\n{nodes}\n  ]',
        *(f'  "{key}": {json.dumps(value)}' for key, value in document.items()),
    ]
    return "{\n" + ",\n".join(members) + "\n}\n"


def _document(graph: Graph) -> dict[str, Any]:
    numbers = {node: number for number, node in enumerate(graph.nodes)}
    states = set(graph.auxiliary)

    def reference(output: Output) -> list[int]:
        return [numbers[output.node], output.position, int(output.node in states)]

    def described(node: Node) -> dict[str, Any]:
        # A reader would treat any other key as an operator setting, and reject it.
        attributes = {
            f"__{key}__" if node.operation and not is_free_form(key) else key: text
            for key, text in node.attributes.items()
        }
        operator = node.operation.name if node.operation else "null"
        if operator in _CUSTOM_TYPES:
            operator, attributes["op_type"] = "Custom", _CUSTOM_TYPES[operator]
        attributes = dict(sorted((attributes | node.settings_as_text()).items()))
        subgraphs = node.operation.kernel.subgraphs if node.operation else ()
        return {
            "op": operator,
            "name": node.name,
            **({"attrs": attributes} if attributes else {}),
            "inputs": list(map(reference, node.inputs)),
            **({"subgraphs": list(map(_document, subgraphs))} if subgraphs else {}),
        }

    counts = [
        node.output_count + (node.operation.kernel.hidden_outputs if node.operation else 0)
        for node in graph.nodes
    ]
    return {
        "nodes": list(map(described, graph.nodes)),
        "arg_nodes": [numbers[node] for node in graph.variables],
        "node_row_ptr": list(accumulate(counts, initial=0)),
        "heads": [[numbers[head.node], head.position, 0] for head in graph.heads],
    }
