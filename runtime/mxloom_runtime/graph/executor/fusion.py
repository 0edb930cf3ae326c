"""Rewrites that keep a graph's results: nodes that are computed together, or in another order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mxloom_runtime.graph.executor.bound_graph import BoundGraph
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.operators.formula import FormulaLowering
from mxloom_runtime.operators.lowering import Lowering
from mxloom_runtime.operators.nn.activation import COMPILED_ACTIVATIONS, ActivationLowering
from mxloom_runtime.operators.nn.convolution import ConvolutionLowering
from mxloom_runtime.operators.nn.normalization import BatchNormLowering
from mxloom_runtime.operators.table import Operation

_ADDITIONS = ("elemwise_add", "broadcast_add")


@dataclass
class Chain:
    """A node, and the later ones that alone read its result, in this order."""

    first: Node
    norm: Node | None = None
    addition: Node | None = None
    activation: Node | None = None

    @property
    def nodes(self) -> list[Node]:
        return list(filter(None, (self.first, self.norm, self.addition, self.activation)))

    @property
    def sources(self) -> list[Output]:
        """What it reads from outside."""
        nodes = self.nodes
        return [source for node in nodes for source in node.inputs if source.node not in nodes]


def _readers(graph: BoundGraph) -> dict[Node, list[Node | None]]:
    """None stands for the graph's user."""
    readers: dict[Node, list[Node | None]] = defaultdict(list)
    for node, _ in graph.steps:
        for source in node.inputs:
            readers[source.node].append(node)
    for head in graph.heads:
        readers[head.node].append(None)
    return readers


def pooling_first(graph: BoundGraph) -> BoundGraph:
    """A rising function may as well come after a maximum, where it has fewer elements to do."""
    operations, shapes, readers = dict(graph.steps), dict(graph.shapes), _readers(graph)
    for node, operation in graph.steps:
        pool, *others = readers[node] or [None]
        rises = (
            operation.name == "Activation"
            and operation.kernel.settings["act_type"] in COMPILED_ACTIVATIONS
        )
        if rises and pool and not others and _is_plain_maximum(operations[pool]):
            operations[node], operations[pool] = operations[pool], operation
            shapes[Output(node, 0)] = shapes[Output(pool, 0)]
    return replace(graph, steps=list(operations.items()), shapes=shapes)


def _is_plain_maximum(operation: Operation) -> bool:
    settings = operation.kernel.settings
    return (
        operation.name == "Pooling"
        and (settings["pool_type"], settings["pooling_convention"]) == ("max", "valid")
        and not any(settings["pad"])
    )


def chains(
    graph: BoundGraph, lowerings: Mapping[Node, Lowering], training: bool
) -> Iterator[Chain]:
    """Every node in one chain, each chain at the place of its last node."""
    readers = _readers(graph)
    operations = dict(graph.steps)
    claimed: set[Node] = set()

    def follower(chain: Chain, kind: type[Lowering]) -> Node | None:
        reader, *others = readers[chain.nodes[-1]] or [None]
        if not reader or others or reader in claimed:
            return None
        return reader if isinstance(lowerings.get(reader), kind) else None

    by_last: dict[Node, Chain] = {}
    for node, _ in graph.steps:
        if node not in claimed:
            chain, lowering = Chain(node), lowerings.get(node)
            # A backward pass would need the values that these two rewrites leave out.
            if isinstance(lowering, ConvolutionLowering) and not (training or graph.requests):
                norm = follower(chain, BatchNormLowering)
                if norm and _can_fold(norm, lowerings[norm], graph):
                    chain.norm = norm
                added = follower(chain, FormulaLowering)
                if added and operations[added].name in _ADDITIONS:
                    chain.addition = added
            if lowering and lowering.activates:
                chain.activation = follower(chain, ActivationLowering)
            claimed.update(chain.nodes)
            by_last[chain.nodes[-1]] = chain
        if node in by_last:
            yield by_last.pop(node)


def _can_fold(node: Node, lowering: Lowering, graph: BoundGraph) -> bool:
    """It normalizes the channels, and its parameters have the data's dtype."""
    data, gamma = node.inputs[:2]
    by_channel = bool(lowering.settings["axis"] % len(graph.shapes[data]) == 1)
    return by_channel and graph.dtypes[data] == graph.dtypes[gamma]
