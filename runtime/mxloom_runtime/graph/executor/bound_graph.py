"""What is settled about a graph once it is bound, whichever way it is then run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.operators.table import Operation


@dataclass(frozen=True)
class BoundGraph:
    steps: Sequence[tuple[Node, Operation]]
    heads: Sequence[Output]
    shapes: Mapping[Output, Shape]
    dtypes: Mapping[Output, DType]
    calls: Mapping[Node, Call]
    arrays: Mapping[Node, NDArray]
    outputs: Sequence[NDArray]
    gradients: Mapping[Node, NDArray]
    requests: Mapping[Node, str]
    """Only those that are not null."""

    @cached_property
    def needs_gradient(self) -> set[Node]:
        found = set(self.requests)
        for node, operation in self.steps:
            reached = any(source.node in found for source in node.inputs)
            if reached and operation.name != "BlockGrad":
                found.add(node)
        return found

    @cached_property
    def memories(self) -> set[Context]:
        """The GPUs that it uses, and `HOST` if it uses a CPU."""
        arrays = [*self.arrays.values(), *self.gradients.values(), *self.outputs]
        contexts = [each.context for each in arrays] + [c.context for c in self.calls.values()]
        return {context if context.is_gpu else HOST for context in contexts}

    def passes_gradient(self, node: Node, operation: Operation, receives: bool) -> bool:
        is_loss = not operation.kernel.needs_head_gradient
        return node in self.needs_gradient and (receives or is_loss)
