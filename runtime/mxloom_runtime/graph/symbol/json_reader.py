"""Reads a graph in the JSON dialect of any MXNet version."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shape_convention import is_np_shape, np_shape
from mxloom_runtime.formats import json_text
from mxloom_runtime.formats.params import LFS_POINTER
from mxloom_runtime.graph.symbol import upgrades
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output, require_node_count
from mxloom_runtime.graph.symbol.inference import declared_shape
from mxloom_runtime.graph.symbol.naming import RESERVED, is_free_form, stored_attributes
from mxloom_runtime.operators import table
from mxloom_runtime.operators.table import Operation
from mxloom_runtime.operators.text import from_text


def read(text: bytes, label: str) -> list[Output]:
    if text.startswith(b"version "):
        raise MXNetError(f"{label} {LFS_POINTER}")
    document = json_text.parse(text, label)
    attributes = document.get("attrs") if isinstance(document, dict) else None
    is_numpy = isinstance(attributes, dict) and attributes.get("is_np_shape") == ["int", 1]
    return _graph(document, label, None, is_numpy)


def _graph(document: Any, label: str, version: int | None, is_numpy: bool) -> list[Output]:
    """A subgraph has the version and the shape convention of its file."""
    place = ""
    try:
        entries = _member(document, "nodes", list)
        require_node_count(len(entries))
        _require_operators(entries)
        nodes: list[Node] = []
        version = upgrades.version_of(document) if version is None else version
        for number, entry in enumerate(entries):
            place = f", node {number}"
            place += f" ('{_member(entry, 'name', str)}')"
            inner = _member(entry, "subgraphs", list) if "subgraphs" in entry else ()
            subgraphs = [
                Graph(_graph(each, f"subgraph {at}", version, is_numpy))
                for at, each in enumerate(inner)
            ]
            with scope.entered(np_shape(is_numpy)):
                nodes.append(_node(entry, nodes, version, subgraphs))
            if is_np_shape() and not is_numpy:
                _convert_classic_shape(nodes[-1])
        place = ""
        require_node_count(sum(node.output_count for node in nodes))
        heads = [_output(head, nodes) for head in _member(document, "heads", list)]
        if not heads:
            raise MXNetError("the graph has no outputs")
    except MXNetError as error:
        error.within(f"{label}{place}: ")
        raise
    return heads


def _convert_classic_shape(node: Node) -> None:
    """A declared shape is read in the convention that is in use when shapes are inferred."""
    with scope.entered(np_shape(False)):
        shape = None if node.operation else declared_shape(node)
    if shape is not None:
        node.attributes["__shape__"] = str(shape)
    elif not node.operation:
        node.attributes.pop("__shape__", None)


def _require_operators(entries: Sequence[Any]) -> None:
    """Reports all unknown operators in one error."""
    first_uses: dict[str, str] = {}
    for number, entry in enumerate(entries):
        operator = entry.get("op") if isinstance(entry, dict) else None
        if (
            isinstance(operator, str)
            and operator not in ("null", "Custom")
            and not entry.get("subgraphs")
        ):
            first_uses.setdefault(operator, f"'{operator}' (node {number}, '{entry.get('name')}')")
    if missing := [use for operator, use in first_uses.items() if not table.exists(operator)]:
        raise MXNetError(f"mxloom has no operator {', '.join(missing)}")


def _member(entry: Any, key: str, expected: type) -> Any:
    if not isinstance(entry, dict) or not isinstance(entry.get(key), expected):
        raise MXNetError(f"'{key}' is missing, or is no {expected.__name__}")
    return entry[key]


def _strings(entry: dict[str, Any], *keys: str) -> dict[str, str]:
    merged: dict[str, str] = {}
    for key in keys:
        if key in entry:
            merged |= {name: str(value) for name, value in _member(entry, key, dict).items()}
    return merged


def _output(reference: Any, nodes: Sequence[Node]) -> Output:
    match reference:
        case [int(number), int(position), *_] if 0 <= number < len(nodes):
            if 0 <= position < nodes[number].output_count:
                return Output(nodes[number], int(position))
    raise MXNetError(f"{reference!r:.60} is no output of an earlier node")


def _node(
    entry: dict[str, Any], earlier: Sequence[Node], version: int, subgraphs: Sequence[Graph]
) -> Node:
    name, operator = entry["name"], _member(entry, "op", str)
    written = stored_attributes(_strings(entry, "param", "attr", "attrs"))
    if operator == "null":
        return Node(name, attributes=written)
    # The oldest dialect has operator settings under "param", so "attr" may hold any name.
    own = _strings(entry, "attr").keys() if "param" in entry else set()
    for_inputs = {key: written.pop(key) for key in list(written) if _input_attribute(key)}
    attributes = {k: written.pop(k) for k in list(written) if is_free_form(k) or k in own}
    inputs = [_output(source, earlier) for source in _member(entry, "inputs", list)]
    if subgraphs:
        from mxloom_runtime.graph.subgraphs.table import operation as with_subgraphs

        return Node(
            name, with_subgraphs(operator, written, subgraphs, len(inputs)), inputs, attributes
        )
    operation = operation_from_text(
        operator, upgrades.upgraded_settings(operator, written, version)
    )
    for declared in operation.inputs[len(inputs) :]:
        if declared.auxiliary or (version < upgrades.WITH_ALL_INPUTS and inputs):
            inputs.append(Output(Node(f"{name}_{declared.name}", attributes=dict(attributes)), 0))
    if len(inputs) != len(operation.inputs) and not (operation.variadic and inputs):
        raise MXNetError(f"{operator} takes {len(operation.inputs)} inputs, not {len(inputs)}")
    for source, declared in zip(inputs, operation.inputs, strict=False):
        for key in RESERVED:
            if f"{declared.name}_{key}" in for_inputs and not source.node.operation:
                # No symbol refers to the node yet, so it may still change.
                source.node.attributes[f"__{key}__"] = for_inputs[f"{declared.name}_{key}"]
    node = Node(name, operation, inputs, attributes)
    if version < upgrades.WITH_INPUT_INITIALIZERS:
        node.initialize_inputs()
    return node


def _input_attribute(key: str) -> bool:
    return key.endswith(tuple(f"_{reserved}" for reserved in RESERVED))


def operation_from_text(operator: str, written: dict[str, str]) -> Operation:
    if operator == "Custom" and written.get("op_type") in upgrades.BUILT_IN_CUSTOM:
        operator = upgrades.BUILT_IN_CUSTOM[written.pop("op_type")]
    if operator == "Custom":
        from mxloom_runtime.array.custom.kernel import custom_operation

        return custom_operation(written.pop("op_type", ""), written)
    definition = table.definition(operator)
    params = {param.name: param for param in definition.params}
    # Operators without settings ignore any that they are given, as in MXNet.
    for unknown in sorted(written.keys() - params.keys() - {definition.count_param}):
        if params and not upgrades.is_tuning_setting(unknown):
            raise MXNetError(f"{operator} has no setting '{unknown}'")
    settings = {
        key: from_text(text, params[key].type) for key, text in written.items() if key in params
    }
    return table.operation(operator, settings)
