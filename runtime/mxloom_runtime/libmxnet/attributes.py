"""The names and attributes of a symbol's nodes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.symbol import naming
from mxloom_runtime.graph.symbol.graph import Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.libmxnet.symbols import Atom, SymbolBox

Found = tuple[str | None, bool]
Pairs = tuple[int, list[str]]


def name_of(symbol: SymbolBox) -> Found:
    return get(symbol, "name")


def get(symbol: SymbolBox, key: str) -> Found:
    whole = symbol.symbol
    if whole.name is None:
        return None, False
    operation = whole.heads[0].node.operation
    built_in = {
        "name": whole.name,
        "op_name": operation.name if operation else "null",
        "_value_index": ", ".join(str(head.position) for head in whole.heads),
    }
    value = built_in[key] if key in built_in else whole.list_attr().get(key)
    return value, value is not None


def set_one(symbol: SymbolBox, key: str, value: str) -> None:
    set_several(symbol, [key], [value])


def set_several(symbol: SymbolBox, keys: Sequence[str], values: Sequence[str]) -> None:
    given = naming.stored_attributes(dict(zip(keys, values, strict=True)))
    if isinstance(content := symbol.content, Atom):
        symbol.content = replace(content, attributes={**content.attributes, **given})
        return
    if content.name is None:
        raise MXNetError("a group of several nodes has no attributes")
    node = content.heads[0].node
    for key in given.keys() & node.settings_as_text().keys():
        raise MXNetError(f"'{key}' is a setting of the operator, which cannot be changed later")
    name = given.pop("name", node.name)
    node.attributes.update(given)
    if name != node.name:
        renamed = replace(node, name=name)
        symbol.content = Symbol([Output(renamed, head.position) for head in content.heads])


def _flat(pairs: Iterable[tuple[str, str]]) -> Pairs:
    texts = list(chain.from_iterable(pairs))
    return len(texts) // 2, texts


def of_node(symbol: SymbolBox) -> Pairs:
    return _flat(symbol.symbol.list_attr().items())


def of_graph(symbol: SymbolBox) -> Pairs:
    by_node = symbol.symbol.attr_dict().items()
    return _flat((f"{node}${key}", text) for node, own in by_node for key, text in own.items())


def of_either(symbol: SymbolBox, is_shallow: int) -> Pairs:
    return of_node(symbol) if is_shallow else of_graph(symbol)
