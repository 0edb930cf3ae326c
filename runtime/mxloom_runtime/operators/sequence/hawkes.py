"""The likelihood of a Hawkes process with exponential decay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import UNKNOWN, Shapes, unify
from mxloom_runtime.operators.inference import expect, fix_dtype, require_floats, share_dtype
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.sequence.sequences import checked_lengths

_NAMES = ("lda", "alpha", "beta", "state", "lags", "marks", "valid_length", "max_time")


class _Process:
    """The running sums of each sample and mark, with their derivatives by the parameters."""

    def __init__(self, base: Array, alpha: Array, beta: Array, state: Array) -> None:
        self.parameters = np.stack(np.broadcast_arrays(base, alpha, beta)).astype(np.float64)
        self.state = state.astype(np.float64)
        self.state_slope, self.last, self.likelihood = np.zeros((3, *base.shape))
        self.slopes = np.zeros_like(self.parameters)

    def advance(self, where: tuple[Any, ...], time: Array) -> None:
        """Subtracts the integral of the intensity since the last event, and decays the state."""
        base, alpha, beta = self.parameters[:, *where]
        span, state, slope = time - self.last[where], self.state[where], self.state_slope[where]
        decay = np.exp(-beta * span)
        decayed, decayed_slope = state * decay, (slope - span * state) * decay
        self.likelihood[where] -= base * span + alpha * (state - decayed)
        self.slopes[:, *where] -= [span, state - decayed, alpha * (slope - decayed_slope)]
        self.state[where], self.state_slope[where], self.last[where] = decayed, decayed_slope, time

    def observe(self, where: tuple[Any, ...]) -> None:
        (base, alpha, beta), state = self.parameters[:, *where], self.state[where]
        intensity = base + alpha * beta * state
        by_beta = alpha * (state + beta * self.state_slope[where])
        self.likelihood[where] += np.log(intensity)
        self.slopes[:, *where] += np.stack([np.ones_like(state), beta * state, by_beta]) / intensity
        self.state[where] += 1


class HawkesLikelihood(Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("output", "out_state")

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        samples, marks = expect(inputs, 0, (UNKNOWN, UNKNOWN), "lda") or ()
        events = expect(inputs, 4, (samples, UNKNOWN), "lags")
        shapes = [(marks,), (marks,), (samples, marks), events, events, (samples,), (samples,)]
        for position, shape in enumerate(shapes, 1):
            expect(inputs, position, shape, _NAMES[position])
        unify(outputs, 0, (samples,))
        unify(outputs, 1, (samples, marks))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        outputs[1] = share_dtype(inputs, outputs, (0, 1, 2, 3, 4, 6, 7))
        require_floats(outputs)
        fix_dtype(inputs, 5, np.dtype(np.int32))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        process, (lags, marks, lengths, ends) = _Process(*inputs[:4]), inputs[4:]
        lengths = checked_lengths(lengths, "valid_length", 0, lags.shape[1])
        times, count = lags.cumsum(1, np.float64), process.state.shape[1]
        for event in range(lengths.max()):
            rows = np.flatnonzero(lengths > event)
            where = rows, marks[rows, event]
            if not ((where[1] >= 0) & (where[1] < count)).all():
                raise MXNetError(f"every mark must be from 0 to {count - 1}")
            process.advance(where, times[rows, event])
            process.observe(where)
        process.advance(tuple(np.indices(process.state.shape)), ends[:, None])

        def pullback(grad: Array, _: Array) -> list[Array]:
            base, alpha, beta = process.slopes * grad[:, None]
            return [base, alpha.sum(0), beta.sum(0)]

        return [process.likelihood.sum(1), process.state], pullback
