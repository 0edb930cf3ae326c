"""A graph whose every value has a known shape, dtype, storage type and device."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, is_complete
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.operators.sparse import dispatch
from mxloom_runtime.operators.table import Operation


class ValueType(NamedTuple):
    shape: Shape
    dtype: DType
    stype: str
    context: Context


def type_of(array: NDArray) -> ValueType:
    return ValueType(array.shape, array.dtype, array.stype, array.context)


def memory_of(context: Context) -> Context:
    """All CPU contexts share the host's memory."""
    return context if context.is_gpu else HOST


@dataclass(frozen=True)
class TypedGraph:
    variables: Sequence[Node]
    steps: Sequence[tuple[Node, Operation]]
    heads: Sequence[Output]
    types: Mapping[Output, ValueType]

    def context_of(self, node: Node) -> Context:
        return self.types[Output(node, 0)].context

    def is_dense_and_local(self, node: Node) -> bool:
        """Whether all of the node's operands are dense, and in the memory of its device."""
        return self._is_uniform or _are_dense_and_together(
            self.types[value] for value in (*node.inputs, *node.outputs())
        )

    @cached_property
    def _is_uniform(self) -> bool:
        return _are_dense_and_together(self.types.values())

    def states(self, training: bool = True) -> set[Node]:
        """The variables that operators may write to."""
        return {
            source.node
            for node, operation in self.steps
            if training or operation.kernel.writes_in_inference
            for source in node.inputs[operation.first_state :]
            if not source.node.operation
        }


def _are_dense_and_together(types: Iterable[ValueType]) -> bool:
    kinds = {(each.stype, memory_of(each.context)) for each in types}
    return len(kinds) == 1 and kinds.pop()[0] == "default"


def infer_types(
    graph: Graph, variables: Sequence[ValueType], contexts: Mapping[Node, Context]
) -> TypedGraph:
    """`variables` has the type of each of the graph's, and `contexts` the device of each node."""
    given = dict(zip(graph.variables, variables, strict=True))
    shapes = inference.infer_shapes(graph, {node: each.shape for node, each in given.items()})
    dtypes = inference.infer_dtypes(graph, {node: each.dtype for node, each in given.items()}, True)
    types = {Output(node, 0): each for node, each in given.items()}
    steps = inference.sized_steps(graph, shapes)
    for node, operation in steps:
        stypes = dispatch.storage_types(operation, [types[source].stype for source in node.inputs])
        for value, stype in zip(node.outputs(), stypes, strict=True):
            if not is_complete(shapes.get(value)):
                raise MXNetError(f"the shape of {value.name} cannot be inferred")
            # Only a matrix can be csr, and storage types are inferred without shapes.
            stored_as = "default" if stype == "csr" and len(shapes[value]) != 2 else stype
            types[value] = ValueType(shapes[value], dtypes[value], stored_as, contexts[node])
    return TypedGraph(graph.variables, steps, graph.heads, types)
