"""Checks graphs, arrays and optimizer states with the loaders that a program would use."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mxloom as mx
from mxloom_cli.checkup import findings
from mxloom_cli.checkup.findings import Finding, Place
from mxloom_runtime.core.limits import MAX_JSON_BYTES

_OPERATOR = re.compile(rb'"(op|op_type)"\s*:\s*"([^"\\]{1,200})"')
_GRAPH_START = re.compile(rb'"(nodes|arg_nodes|heads|mxnet_version)"\s*:')


def is_graph(file: Path) -> bool:
    """Data sets are JSON too, and can be huge, so only a file's beginning is looked at."""
    with file.open("rb") as stream:
        start = stream.read(1 << 16)
    return file.name.endswith("symbol.json") or bool(
        _GRAPH_START.search(start) and _OPERATOR.search(start) and b'"inputs"' in start
    )


def check_graph(file: Path) -> Iterator[Finding]:
    text = findings.read_at_most(file, MAX_JSON_BYTES)
    try:
        mx.sym.load(file)
    except mx.MXNetError as error:
        located = list(_missing_operators(file, text))
        yield from located
        if not (located and re.search("has no operator|no custom operator", str(error))):
            yield _refusal(file, error)


def _missing_operators(file: Path, text: bytes) -> Iterator[Finding]:
    try:
        nodes = list(_nodes(json.loads(text)))
        operators = {(str(node["op"]), bool(node.get("subgraphs"))) for node in nodes}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return
    missing = {name for name, has_subgraphs in operators if _is_missing(name, has_subgraphs)}
    line, counted, seen = 1, 0, set()
    for match in _OPERATOR.finditer(text):
        name, is_custom = match[2].decode(errors="replace"), match[1] == b"op_type"
        if (is_custom or name in missing) and (name, is_custom) not in seen:
            seen.add((name, is_custom))
            line, counted = line + text.count(b"\n", counted, match.start()), match.start()
            if is_custom:
                message = f"the program must register the custom operator '{name}' before loading"
                yield Finding(Place(file, line=line), "warning", message)
            else:
                yield Finding(Place(file, line=line), "error", f"the operator '{name}' is missing")


def _nodes(graph: Any) -> Iterator[dict[str, Any]]:
    for node in graph["nodes"]:
        yield node
        for subgraph in node.get("subgraphs") or ():
            yield from _nodes(subgraph)


def _is_missing(operator: str, has_subgraphs: bool) -> bool:
    """Asks the loader, with a graph of that one operator."""
    variable = {"op": "null", "name": "x", "inputs": []}
    node: dict[str, Any] = {"op": operator, "name": "y", "inputs": []}
    graph = {"nodes": [node], "arg_nodes": [], "heads": [[0, 0]]}
    if has_subgraphs:
        node["subgraphs"] = [{**graph, "nodes": [variable], "arg_nodes": [0]}]
    try:
        mx.sym.load_json(json.dumps(graph))
    except mx.MXNetError as error:
        return "has no operator" in str(error)
    return False


def check_arrays(file: Path) -> Iterator[Finding]:
    try:
        mx.nd.load(file)
    except mx.MXNetError as error:
        yield _refusal(file, error)


def check_states(file: Path) -> Iterator[Finding]:
    # With no weights to fit, this optimizer takes every layout of states.
    store = mx.kv.create("local")
    store.set_optimizer(mx.optimizer.Adam(multi_precision=True))
    try:
        store.load_optimizer_states(file)
    except mx.MXNetError as error:
        yield _refusal(file, error)


def _refusal(file: Path, error: Exception) -> Finding:
    return Finding(Place(file), "error", str(error).removeprefix(f"{file}: "))
