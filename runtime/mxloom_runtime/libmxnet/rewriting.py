"""The changes to graphs that MXNet's front ends ask of its library."""

from __future__ import annotations

from dataclasses import replace

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.libmxnet import operators
from mxloom_runtime.libmxnet.symbols import Atom, SymbolBox, rebuilt

_SUBGRAPH = "__subgraph_name__"


def without_amp_casts(symbol: SymbolBox) -> SymbolBox:
    moved: dict[Output, Output] = {}
    for node, operation in symbol.symbol.graph.steps:
        sources = [moved.get(source, source) for source in node.inputs]
        is_cast = operation.name in ("amp_cast", "amp_multicast")
        results = sources if is_cast else replace(node, inputs=sources).outputs()
        moved.update(zip(node.outputs(), results, strict=True))
    return SymbolBox(Symbol([moved.get(head, head) for head in symbol.symbol.heads]))


def cut_subgraph(symbol: SymbolBox) -> list[SymbolBox]:
    """Replaces what a loop's body reads from outside it by variables, and returns those values."""
    whole = symbol.symbol
    if not whole.heads or (name := whole.heads[0].node.attributes.get(_SUBGRAPH)) is None:
        return []
    outside = dict.fromkeys(
        source
        for node in whole.graph.nodes
        if node.attributes.get(_SUBGRAPH) == name
        for source in node.inputs
        if source.node.attributes.get(_SUBGRAPH) != name
    )
    symbol.content = rebuilt(whole, {source: Output(Node(source.name), 0) for source in outside})
    return [SymbolBox(Symbol([source])) for source in outside]


def operator_alone(symbol: SymbolBox) -> SymbolBox:
    nodes = list({head.node for head in symbol.symbol.heads})
    if len(nodes) != 1 or not nodes[0].operation:
        raise MXNetError("the symbol must be the outputs of one operator")
    operator = operators.find(nodes[0].operation.name)
    return SymbolBox(Atom(operator, nodes[0].settings_as_text(), dict(nodes[0].attributes)))
