"""The helpers of `mxnet.gluon.rnn.rnn_cell` that a program's own cells import."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import mxloom as mx

__all__ = [
    "_cells_begin_state",
    "_cells_state_info",
    "_format_sequence",
    "_get_begin_state",
    "_mask_sequence_variable_length",
    "_reverse_sequences",
]


def operators_for(operand: Any) -> Any:
    return mx.sym if isinstance(operand, mx.sym.Symbol) else mx.nd


def _steps(sequence: Any, length: int, axis: int) -> list[Any]:
    parts = operators_for(sequence).split(
        sequence, num_outputs=length, axis=axis, squeeze_axis=True
    )
    return [parts] if isinstance(parts, mx.nd.NDArray) else list(parts)


def _cells_state_info(cells: Iterable[Any], batch_size: int) -> list[Any]:
    return [info for cell in cells for info in cell.state_info(batch_size)]


def _cells_begin_state(cells: Iterable[Any], **kwargs: Any) -> list[Any]:
    return [state for cell in cells for state in cell.begin_state(**kwargs)]


def _get_begin_state(cell: Any, F: Any, begin_state: Any, inputs: Any, batch_size: int) -> Any:
    if begin_state is not None:
        return begin_state
    first = inputs[0] if isinstance(inputs, list | tuple) else inputs
    place = {"ctx": first.context} if isinstance(first, mx.nd.NDArray) else {}
    return cell.begin_state(batch_size=batch_size, func=F.zeros, **place)


def _format_sequence(
    length: int | None, inputs: Any, layout: str, merge: bool | None, in_layout: str | None = None
) -> tuple[Any, int, Any, int]:
    """The sequence as one operand, as a list or as it came; its time axis; `F`; the batch size."""
    axis, given = layout.index("T"), in_layout or layout
    is_list = isinstance(inputs, list | tuple)
    first = inputs[0] if is_list else inputs
    is_array, operators = isinstance(first, mx.nd.NDArray), operators_for(first)
    batch_size = first.shape[0 if is_list else given.index("N")] if is_array else 0
    count = len(inputs) if is_list else first.shape[given.index("T")] if is_array else length
    if length not in (None, count):
        raise AssertionError(f"the sequence has {count} steps, not {length}")
    if is_list:
        inputs = operators.stack(*inputs, axis=axis) if merge else inputs
    elif merge is False:
        inputs = _steps(inputs, count or 0, given.index("T"))
    elif axis != given.index("T"):
        inputs = operators.swapaxes(inputs, dim1=axis, dim2=given.index("T"))
    return inputs, axis, operators, batch_size


def _mask_sequence_variable_length(
    F: Any,
    data: Any,
    length: int,
    valid_length: Any,
    time_axis: int,
    merge: bool,
) -> Any:
    whole = F.stack(*data, axis=time_axis) if isinstance(data, list | tuple) else data
    masked = F.SequenceMask(whole, valid_length, use_sequence_length=True, axis=time_axis)
    return masked if merge else _steps(masked, length, time_axis)


def _reverse_sequences(
    sequences: Sequence[Any], unroll_step: int, valid_length: Any = None
) -> list[Any]:
    if valid_length is None:
        return list(reversed(sequences))
    operators = operators_for(valid_length)
    whole = operators.stack(*sequences, axis=0)
    backwards = operators.SequenceReverse(whole, valid_length, use_sequence_length=True)
    return _steps(backwards, unroll_step, 0)
