"""A node of a plan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.core.backpropagation import Edge
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context
from mxloom_runtime.graph.plan.buffers import Place, Slot
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.symbol.graph import Node
from mxloom_runtime.operators.lowering import Lowering
from mxloom_runtime.operators.sparse.values import copied, moved
from mxloom_runtime.operators.table import Operation

_SUMS = ("elemwise_add", "broadcast_add", "add_n")


@dataclass(eq=False, slots=True)
class Step:
    """A node with the slots of its operands, and how it is computed."""

    node: Node
    operation: Operation
    context: Context
    training: bool
    is_dense_and_local: bool
    is_view: bool
    lowering: Lowering | None
    sources: Sequence[Edge | None] = ()
    inputs: Sequence[Slot] = ()
    outputs: Sequence[Slot] = ()
    kept: Sequence[Slot] = ()
    """The memory, if any, in which its lowering keeps values for the gradient."""

    @property
    def output_count(self) -> int:
        return len(self.outputs)

    @property
    def passes_gradient_on(self) -> bool:
        """Whether the gradient of each input is that of the output."""
        is_sum = self.operation.name in _SUMS and self.is_dense_and_local
        return self.is_view or (is_sum and len({slot.shape for slot in self.inputs}) == 1)

    @property
    def gradient_lowering(self) -> Lowering | None:
        return self.lowering if self.lowering and self.lowering.differentiates else None

    @property
    def saved(self) -> list[Slot]:
        """The operands that its gradient reads."""
        if self.passes_gradient_on:
            return []
        if lowering := self.gradient_lowering:
            outputs = self.outputs[: lowering.saves_output]
            return [*self.inputs[lowering.saved_inputs], *outputs, *self.kept]
        return [*self.inputs, *self.outputs]

    def operands(self, slots: Sequence[Slot], frame: Frame) -> list[Any]:
        """As its reference implementation can take them."""
        values = [frame[slot] for slot in slots]
        if not self.is_dense_and_local:
            values = [moved(value, self.context) for value in values]
        if self.operation.kernel.keeps_operands:
            pairs = zip(slots, values, strict=True)
            return [copied(v) if s.buffer.place is Place.ARENA else v for s, v in pairs]
        return values

    def new_call(self, frame: Frame) -> Call:
        return Call(self.training, frame.random, self.context, blamed=self.node.blamed)
