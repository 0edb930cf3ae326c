"""Operator fusion and reordering, which keep a graph's results."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.graph.plan.composed_activations import recognize
from mxloom_runtime.graph.plan.typed_graph import TypedGraph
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
    activating: Sequence[Node] = ()
    activation: Activation = Activation.IDENTITY

    @property
    def nodes(self) -> list[Node]:
        return list(filter(None, (self.first, self.norm, self.addition, *self.activating)))

    @property
    def sources(self) -> list[Output]:
        """What it reads from outside."""
        nodes = self.nodes
        return [source for node in nodes for source in node.inputs if source.node not in nodes]


def _readers(graph: TypedGraph) -> dict[Node, list[Node | None]]:
    """None stands for the graph's user."""
    readers: dict[Node, list[Node | None]] = defaultdict(list)
    for node, _ in graph.steps:
        for source in node.inputs:
            readers[source.node].append(node)
    for head in graph.heads:
        readers[head.node].append(None)
    return readers


def pooling_first(graph: TypedGraph) -> TypedGraph:
    """Swaps a monotonic activation with the max pooling after it, so it sees fewer elements."""
    operations, types, readers = dict(graph.steps), dict(graph.types), _readers(graph)
    for node, operation in graph.steps:
        pool, *others = readers[node] or [None]
        is_monotonic = (
            operation.name == "Activation"
            and operation.kernel.settings["act_type"] in COMPILED_ACTIVATIONS
        )
        if not is_monotonic or not pool or others or not _is_plain_maximum(operations[pool]):
            continue
        if graph.is_dense_and_local(node) and graph.is_dense_and_local(pool):
            operations[node], operations[pool] = operations[pool], operation
            types[Output(node, 0)] = types[Output(pool, 0)]
    return replace(graph, steps=list(operations.items()), types=types)


def _is_plain_maximum(operation: Operation) -> bool:
    settings = operation.kernel.settings
    return (
        operation.name == "Pooling"
        and (settings["pool_type"], settings["pooling_convention"]) == ("max", "valid")
        and not any(settings["pad"])
    )


def chains(graph: TypedGraph, lowerings: Mapping[Node, Lowering], folds: bool) -> Iterator[Chain]:
    """Every node in one chain, each chain at the place of its last node.

    With `folds`, a convolution also absorbs BatchNorm and an addition, and composed activations
    count. That skips the statistics of training, and values that a backward pass would need.
    """
    readers = _readers(graph)
    operations = dict(graph.steps)
    claimed: set[Node] = set()

    def follower(chain: Chain, kind: type[Lowering]) -> Node | None:
        reader, *others = readers[chain.nodes[-1]] or [None]
        if not reader or others or reader in claimed:
            return None
        return reader if isinstance(lowerings.get(reader), kind) else None

    def unclaimed(node: Node) -> Operation | None:
        return operations[node] if node in lowerings and node not in claimed else None

    def activate(chain: Chain) -> None:
        if node := follower(chain, ActivationLowering):
            lowering = lowerings[node]
            assert isinstance(lowering, ActivationLowering)
            chain.activation, chain.activating = lowering.code, [node]
        elif folds and (found := recognize(chain.nodes[-1], readers, unclaimed)):
            chain.activation, chain.activating = found

    by_last: dict[Node, Chain] = {}
    for node, _ in graph.steps:
        if node not in claimed:
            chain, lowering = Chain(node), lowerings.get(node)
            if isinstance(lowering, ConvolutionLowering) and folds:
                norm = follower(chain, BatchNormLowering)
                if norm and _can_fold(norm, lowerings[norm], graph):
                    chain.norm = norm
                added = follower(chain, FormulaLowering)
                if added and _is_plain_addition(added, operations[added], graph):
                    chain.addition = added
            if lowering and lowering.activates:
                activate(chain)
            claimed.update(chain.nodes)
            by_last[chain.nodes[-1]] = chain
        if node in by_last:
            yield by_last.pop(node)


def _is_plain_addition(node: Node, operation: Operation, graph: TypedGraph) -> bool:
    return operation.name in _ADDITIONS and len({graph.types[s].shape for s in node.inputs}) == 1


def _can_fold(node: Node, lowering: Lowering, graph: TypedGraph) -> bool:
    """It normalizes the channels, and its parameters have the data's dtype."""
    data, gamma = node.inputs[:2]
    by_channel = bool(lowering.settings["axis"] % len(graph.types[data].shape) == 1)
    return by_channel and graph.types[data].dtype == graph.types[gamma].dtype
