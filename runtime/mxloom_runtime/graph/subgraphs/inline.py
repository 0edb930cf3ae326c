"""A node that stands for its subgraph, as MXNet's graph partitioning writes it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

from mxloom_runtime.abi import types
from mxloom_runtime.core.arrays import DTypes
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.shapes import Shapes, unify
from mxloom_runtime.graph.subgraphs.kernel import (
    Container,
    Operand,
    Outcome,
    Subgraph,
    learn_dtype,
    whole,
)
from mxloom_runtime.graph.symbol.graph import Graph


class Inline(Container):
    setting_types: ClassVar[Mapping[str, types.Type]] = MappingProxyType({})

    def connect(self, *graphs: Graph) -> Sequence[Subgraph]:
        return [Subgraph(graphs[0], range(self.input_count), self.input_count)]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        for position, shape in enumerate(self.parts[0].shapes(inputs)):
            unify(outputs, position, shape)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        for position, dtype in enumerate(self.parts[0].dtypes(inputs)):
            learn_dtype(outputs, position, dtype)

    def run(self, operands: Sequence[Operand], context: Context) -> Outcome:
        return whole(self.parts[0]([operand.array() for operand in operands], context))
