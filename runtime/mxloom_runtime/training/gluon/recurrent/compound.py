"""Cells that are made of other cells."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mxloom_runtime.core.errors import BadTypeError, PreconditionError, UnimplementedError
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


class _Compound(RecurrentCell):
    """Its states are those of its cells, in order."""

    def cells(self) -> list[RecurrentCell]:
        return [c for c in self.registered_children.values() if isinstance(c, RecurrentCell)]

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [shape for cell in self.cells() for shape in cell.state_shapes(batch_size)]

    def _shares(self, states: list[Term]) -> Iterator[tuple[RecurrentCell, list[Term]]]:
        for cell in self.cells():
            count = len(cell.state_shapes(0))
            yield cell, states[:count]
            states = states[count:]

    def _zero_states(self, x: Term, batch_axis: int, dtype: str = "float32") -> list[Term]:
        return [state for cell in self.cells() for state in cell._zero_states(x, batch_axis, dtype)]


class SequentialRNNCell(_Compound):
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


class BidirectionalCell(_Compound):
    def __init__(self, l_cell: RecurrentCell, r_cell: RecurrentCell, output_prefix: str) -> None:
        super().__init__("", None)
        self.register_child(l_cell, "l_cell")
        self.register_child(r_cell, "r_cell")
        self._output_prefix = output_prefix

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


class _Modifier(_Compound):
    def __init__(self, base_cell: RecurrentCell, suffix: str) -> None:
        super().__init__(base_cell.prefix + suffix, None)
        self.register_child(base_cell, "base_cell")
        self._base = base_cell


class ResidualCell(_Modifier):
    def __init__(self, base_cell: RecurrentCell) -> None:
        super().__init__(base_cell, "residualcell")

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        output, states = self._base.step(x, states)
        return output + x, states

    def run(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        outputs, states = self._base.run_as_child(steps, states, lengths)
        return [output + x for output, x in zip(outputs, steps, strict=True)], states


class ZoneoutCell(_Modifier):
    def __init__(
        self, base_cell: RecurrentCell, zoneout_outputs: float, zoneout_states: float
    ) -> None:
        if any(isinstance(block, BidirectionalCell) for _, block in base_cell.descendants()):
            raise PreconditionError("zoneout goes on the cells inside a BidirectionalCell")
        super().__init__(base_cell, "zoneout")
        self._output_rate, self._state_rate = zoneout_outputs, zoneout_states
        self._previous: Term | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_previous": None}

    def hybridize(self, active: bool, **without_effect: Any) -> None:
        # A graph of one step could not remember the previous output.
        self._base.hybridize(active, **without_effect)

    def reset(self) -> None:
        super().reset()
        self._previous = None

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        def mixed(new: Term, old: Term, rate: float) -> Term:
            if not rate:
                return new
            return new.apply("ones_like").apply("Dropout", p=rate).apply("where", new, old)

        output, following = self._base.step(x, states)
        previous = self._previous
        if not previous or type(previous.value) is not type(output.value):
            previous = output.apply("zeros_like")
        self._previous = output = mixed(output, previous, self._output_rate)
        pairs = zip(following, states, strict=True)
        return output, [mixed(new, old, self._state_rate) for new, old in pairs]
