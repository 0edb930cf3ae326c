"""Operators on padded batches of sequences, whose first two axes are time and batch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import refuse
from mxloom_runtime.core.shapes import Shape, Shapes, unify
from mxloom_runtime.operators.inference import (
    expect,
    replaced,
    require_rank,
    resolve_axis,
    share_dtype,
    share_shape,
)
from mxloom_runtime.operators.pullback import Differentiable, Result


def checked_lengths(lengths: Array, name: str, least: int, most: int) -> Array:
    inside = (lengths >= least) & (lengths < most + 1)
    refuse(
        lengths,
        ~inside,
        lambda bad: MXNetError(f"{name} holds {bad:g}, which is not from {least} to {most}"),
    )
    return np.where(inside, lengths, least).astype(np.int64)


def reversed_in_time(data: Array, lengths: Array | None) -> Array:
    """Time is axis 0. The padding stays where it is, so this is its own inverse."""
    if lengths is None:
        return data[::-1]
    times = np.arange(len(data))[:, None]
    return data[np.where(times < lengths, lengths - 1 - times, times), np.arange(len(lengths))]


class _Sequences(Differentiable):
    def time_axis(self, data: Shape) -> int:
        require_rank(data, "data", 2, or_more=True)
        axis = resolve_axis(self.settings["axis"], len(data))
        if axis > 1:
            raise MXNetError("time must be one of the two outermost axes of ", data)
        return axis

    def lengths(self, inputs: Sequence[Array], axis: int, least: int) -> Array:
        steps, batch = inputs[0].shape[axis], inputs[0].shape[1 - axis]
        if not inputs[1:]:
            return np.full(batch, steps)
        return checked_lengths(inputs[1], "sequence_length", least, steps)

    def check_lengths(self, inputs: Shapes) -> None:
        if (data := inputs[0]) is not None:
            batch = data[1 - self.time_axis(data)]
            if inputs[1:]:
                expect(inputs, 1, (batch,), "sequence_length")

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        share_shape(inputs, outputs)
        self.check_lengths(inputs)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))


class SequenceMask(_Sequences):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data = inputs[0]
        if not inputs[1:]:
            return [data], lambda grad: [grad]
        axis = self.time_axis(data.shape)
        inside = np.arange(data.shape[axis])[:, None] < np.trunc(inputs[1])
        inside = np.expand_dims(inside.swapaxes(0, axis), tuple(range(2, data.ndim)))
        output = np.where(inside, data, self.settings["value"])
        return [output], lambda grad: [np.where(inside, grad, 0)]


class SequenceLast(_Sequences):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        self.check_lengths(inputs)
        if (data := inputs[0]) is not None:
            unify(outputs, 0, replaced(data, self.time_axis(data)))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, axis = inputs[0], self.time_axis(inputs[0].shape)
        last = self.lengths(inputs, axis, 1) - 1, np.arange(data.shape[1 - axis])

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros_like(data)
            result.swapaxes(0, axis)[last] = grad
            return [result]

        return [data.swapaxes(0, axis)[last]], pullback


class SequenceReverse(_Sequences):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        axis = self.time_axis(inputs[0].shape)
        lengths = self.lengths(inputs, axis, 0)

        def reverse(array: Array) -> list[Array]:
            return [reversed_in_time(array.swapaxes(0, axis), lengths).swapaxes(0, axis)]

        return reverse(inputs[0]), reverse
