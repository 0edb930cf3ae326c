"""Cells that are made of other cells."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError, UnimplementedError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.recurrent.base import Stepped
from mxloom_runtime.training.gluon.recurrent.cells import (
    RecurrentCell,
    Unrolled,
    unstacked,
    within_lengths,
)
from mxloom_runtime.training.gluon.terms import Term


class Compound(RecurrentCell):
    """Its states are those of its cells, in order."""

    def cells(self) -> list[RecurrentCell]:
        return [c for c in self.registered_children.values() if isinstance(c, RecurrentCell)]

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [shape for cell in self.cells() for shape in cell.state_shapes(batch_size)]

    def state_info(self, batch_size: int) -> list[dict[str, Any]]:
        if overrides(self, "state_shapes"):
            return super().state_info(batch_size)
        return [info for cell in self.cells() for info in cell.state_info(batch_size)]

    def begin_state(self, batch_size: int, ctx: Context | None, dtype: str | None) -> list[NDArray]:
        if overrides(self, "state_shapes"):
            return super().begin_state(batch_size, ctx, dtype)
        return [each for cell in self.cells() for each in cell.begin_state(batch_size, ctx, dtype)]

    def _shares(self, states: list[Term]) -> Iterator[tuple[RecurrentCell, list[Term]]]:
        for cell in self.cells():
            count = len(cell.state_shapes(0))
            yield cell, states[:count]
            states = states[count:]

    def _zero_states(self, x: Term, batch_axis: int, dtype: str = "float32") -> list[Term]:
        return [state for cell in self.cells() for state in cell._zero_states(x, batch_axis, dtype)]


class SequentialRNNCell(Compound):
    def _summary(self) -> str:
        lines = (f"({key}): {cell}" for key, cell in self.registered_children.items())
        return "\n" + "\n".join(line.replace("\n", "\n  ") for line in lines) + "\n"

    def add(self, cell: RecurrentCell) -> None:
        self.register_child(cell, None)

    def register_child(self, block: Block, name: str | None) -> None:
        if not isinstance(block, RecurrentCell):
            raise BadTypeError(f"'{block.name}' is no cell, so it cannot be stacked with cells")
        super().register_child(block, name)

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        following = []
        for cell, share in self._shares(states):
            x, own = cell.step(x, share)
            following += own
        return x, following

    def run(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        following = []
        for cell, share in self._shares(states):
            steps, own = cell.run_as_child(steps, share, lengths)
            following += own
        return steps, following


class HybridSequentialRNNCell(SequentialRNNCell):
    pass


class BidirectionalCell(Compound):
    def __init__(self, l_cell: RecurrentCell, r_cell: RecurrentCell, output_prefix: str) -> None:
        super().__init__("", None)
        self.register_child(l_cell, "l_cell")
        self.register_child(r_cell, "r_cell")
        self._output_prefix = output_prefix

    def _summary(self) -> str:
        return "forward={l_cell}, backward={r_cell}".format_map(self.registered_children)

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        raise UnimplementedError("a BidirectionalCell needs the whole sequence: use unroll")

    def run(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        def backwards(sequence: Sequence[Term]) -> list[Term]:
            if not lengths:
                return list(reversed(sequence))
            return unstacked(within_lengths("SequenceReverse", sequence, lengths), len(sequence))

        (left, left_states), (right, right_states) = self._shares(states)
        forth, left_states = left.run_as_child(steps, left_states, lengths)
        back, right_states = right.run_as_child(backwards(steps), right_states, lengths)
        outputs = [
            first.apply("Concat", second, dim=1, name=f"{self._output_prefix}t{time}")
            for time, (first, second) in enumerate(zip(forth, backwards(back), strict=True))
        ]
        return outputs, left_states + right_states
