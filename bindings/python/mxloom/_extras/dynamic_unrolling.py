"""Unrolls a cell with a loop in the graph, which then serves sequences of any length."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom._extras.cell_helpers import operators_for

__all__ = ["dynamic_unroll"]


def dynamic_unroll(
    cell: Any,
    inputs: Any,
    begin_state: Sequence[Any],
    drop_inputs: float = 0,
    drop_outputs: float = 0,
    layout: str = "TNC",
    valid_length: Any = None,
) -> tuple[Any, list[Any]]:
    """The outputs of all steps as one operand, and the states after each sample's last step.

    Dropout has the same mask at every step. Outputs past a sample's `valid_length` are zero.
    """
    operators, axis = operators_for(inputs), layout.index("T")

    def swapped(sequence: Any) -> Any:
        return operators.swapaxes(sequence, dim1=0, dim2=axis) if axis else sequence

    def dropped(sequence: Any, rate: float) -> Any:
        return operators.Dropout(sequence, p=rate, axes=(0,)) if rate else sequence

    def step_within_lengths(x: Any, carried: list[Any]) -> tuple[Any, list[Any]]:
        *states, remaining = carried
        output, following = cell(x, states)
        pairs = zip(following, states, strict=True)
        kept = [operators.where(remaining > 0, new, old) for new, old in pairs]
        return output, [*kept, remaining - 1]

    steps = dropped(swapped(inputs), drop_inputs)
    if valid_length is None:
        outputs, states = operators.contrib.foreach(cell, steps, list(begin_state))
    else:
        carried = [*begin_state, valid_length]
        outputs, (*states, _) = operators.contrib.foreach(step_within_lengths, steps, carried)
        outputs = operators.SequenceMask(outputs, valid_length, use_sequence_length=True)
    return swapped(dropped(outputs, drop_outputs)), list(states)
