"""Graph nodes and their topological order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_NODES
from mxloom_runtime.core.traversal import sources_first
from mxloom_runtime.operators.table import Operation
from mxloom_runtime.operators.text import to_text


class Initializer(Protocol):
    """What a graph needs of a variable's initializer."""

    def dumps(self) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A variable if it has no operation. Names need not be distinct."""

    name: str
    operation: Operation | None = None
    inputs: Sequence[Output] = ()
    attributes: dict[str, str] = field(default_factory=dict)
    origin: str | None = None
    initializer: Initializer | None = None
    """Stored beside the `__init__` attribute, which cannot describe a user-defined initializer."""

    @property
    def output_count(self) -> int:
        return len(self.operation.kernel.output_names()) if self.operation else 1

    def outputs(self) -> list[Output]:
        if (count := self.output_count) == 1:
            return [Output(self, 0)]
        return [Output(self, position) for position in range(count)]

    def initialize_inputs(self) -> None:
        """Gives input variables this operator's default initializers."""
        assert self.operation
        for position, text in self.operation.kernel.initializers.items():
            if position < len(self.inputs) and not self.inputs[position].node.operation:
                self.inputs[position].node.attributes.setdefault("__init__", text)

    def settings_as_text(self) -> dict[str, str]:
        if not self.operation:
            return {}
        text = {key: to_text(value) for key, value in self.operation.stated.items()}
        if self.operation.count_param:
            text[self.operation.count_param] = str(len(self.inputs))
        return text

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Adds this node's name, and the source line that created it, to errors."""
        try:
            yield
        except MXNetError as error:
            error.within(f"Error in operator {self.name}: ")
            if self.origin:
                error.parts += (f" (the node was made at {self.origin})",)
            raise


class Output(NamedTuple):
    node: Node
    position: int

    @property
    def name(self) -> str:
        if not self.node.operation:
            return self.node.name
        return f"{self.node.name}_{self.node.operation.kernel.output_names()[self.position]}"


class Graph:
    def __init__(self, heads: Sequence[Output]) -> None:
        self.heads = heads
        self.nodes = sources_first(
            [head.node for head in heads], lambda node: [source.node for source in node.inputs]
        )
        require_node_count(sum(node.output_count for node in self.nodes))
        self.steps = [(node, node.operation) for node in self.nodes if node.operation]
        states = {
            source.node
            for node, operation in self.steps
            for source, declared in zip(node.inputs, operation.inputs, strict=False)
            if declared.auxiliary
        }
        self.has_dynamic_shapes = any(each.kernel.has_dynamic_shape for _, each in self.steps)
        self.variables = [node for node in self.nodes if not node.operation]
        self.arguments = [node for node in self.variables if node not in states]
        self.auxiliary = [node for node in self.variables if node in states]


def require_node_count(count: int) -> None:
    if count > MAX_NODES:
        raise MXNetError(
            f"a graph has at most {MAX_NODES} nodes, counting each output as one, not {count}"
        )


def names(nodes: Sequence[Node]) -> list[str]:
    return [node.name for node in nodes]
