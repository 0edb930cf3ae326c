"""Connectionist temporal classification."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shapes,
    unify,
)
from mxloom_runtime.operators.inference import (
    expect,
    require_floats,
    require_rank,
    share_dtype,
    share_shape,
)
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.sequence.sequences import checked_lengths


def _arrivals(emissions: Array, states: Array) -> Array:
    """The log-probability of reaching each state at each time, before it emits."""
    skip = np.where(states[2:] != states[:-2], 0, -np.inf)
    result = np.full(emissions.shape, -np.inf)
    result[0, :2] = 0
    for time in range(1, len(emissions)):
        before, now = result[time - 1] + emissions[time - 1], result[time]
        now[:] = before
        now[1:] = np.logaddexp(now[1:], before[:-1])
        now[2:] = np.logaddexp(now[2:], before[:-2] + skip)
    return result


def _align(scores: Array, labels: Array, blank: int) -> tuple[float, Array]:
    """One sequence's loss, and its gradient. As in MXNet, both are 0 if the labels cannot fit."""
    if len(labels) + np.count_nonzero(labels[1:] == labels[:-1]) > len(scores):
        return 0, np.zeros_like(scores)
    logs = scores - np.logaddexp.reduce(scores.astype(np.float64), 1, keepdims=True)
    states = np.full(2 * len(labels) + 1, blank)
    states[1::2] = labels
    emissions = logs[:, states]
    departures = _arrivals(emissions[::-1, ::-1], states[::-1])[::-1, ::-1]
    paths = _arrivals(emissions, states) + emissions + departures
    total = np.logaddexp.reduce(paths[0])
    gradient = np.exp(logs)
    np.subtract.at(gradient, (np.arange(len(logs))[:, None], states), np.exp(paths - total))
    return -total, gradient


class CTCLoss(Differentiable):
    hidden_outputs = 1

    def output_names(self) -> Sequence[str]:
        return ("output0",)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if (data := inputs[0]) is not None:
            require_rank(data, "data", 3)
            expect(inputs, 1, (data[1], UNKNOWN), "label")
            for position in range(2, len(inputs)):
                expect(inputs, position, (data[1],), "the lengths")
            unify(outputs, 0, (data[1],))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        require_floats([share_dtype(inputs, outputs, (0,))])

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, label = inputs[:2]
        steps, batch, classes = data.shape
        blank, padding = (0, 0) if self.settings["blank_label"] == "first" else (classes - 1, -1)
        times, counts = np.full(batch, steps), np.cumprod(label != padding, 1).sum(1)
        if self.settings["use_data_lengths"]:
            times = checked_lengths(inputs[2], "data_lengths", 1, steps)
        if self.settings["use_label_lengths"]:
            counts = checked_lengths(inputs[-1], "label_lengths", 0, label.shape[1])
        losses, slopes = np.zeros(batch), np.zeros_like(data)
        for sample, (time, count) in enumerate(zip(times, counts, strict=True)):
            labels = label[sample, :count]
            if (outside := labels[~((labels >= 0) & (labels < classes))]).size:
                raise MXNetError(f"the label {outside[0]:g} is out of range for {classes} classes")
            losses[sample], slopes[:time, sample] = _align(
                data[:time, sample], labels.astype(np.int64), blank
            )
        return [losses], lambda grad: [slopes * grad[:, None]]


class WarpCTC(Differentiable):
    needs_head_gradient = False

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if (data := share_shape(inputs, outputs)) is None or data[:1] == (UNKNOWN,):
            return
        require_rank(data, "data", 2)
        batch, left = divmod(data[0], self.settings["input_length"])
        if left:
            raise MXNetError(f"the {data[0]} rows of data are no multiple of input_length")
        length = self.settings["label_length"]
        is_matrix = len(inputs[1] or ()) == 2
        expect(inputs, 1, (batch, length) if is_matrix else (batch * length,), "label")

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        require_floats([share_dtype(inputs, outputs, (0,))])

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, label = inputs
        scores = data.reshape(self.settings["input_length"], -1, data.shape[1]).copy()
        labels = label.reshape(scores.shape[1], -1).copy()

        def pullback(_: Array) -> list[Array]:
            if not ((labels >= 0) & (labels < data.shape[1])).all():
                raise MXNetError(f"every label must be from 0 to {data.shape[1] - 1}")
            rows = (row[row != 0].astype(np.int64) for row in labels)
            return [np.stack([_align(scores[:, at], row, 0)[1] for at, row in enumerate(rows)], 1)]

        return [np.exp(data - np.logaddexp.reduce(data, 1, keepdims=True))], pullback
