"""Stacked recurrent layers whose parameters lie in one vector."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from mxloom_runtime.backends.cpu.program import multiply
from mxloom_runtime.backends.numpy.summation import summed
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array, context_of
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    unify,
)
from mxloom_runtime.operators.inference import expect, require_floats, require_rank, share_dtype
from mxloom_runtime.operators.lowering import lowers
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.random.draws import uniform
from mxloom_runtime.operators.sequence import compiled_sweep, cudnn_sweep
from mxloom_runtime.operators.sequence.compiled_stack import StackLowering
from mxloom_runtime.operators.sequence.compiled_sweep import SweepBack, Weights
from mxloom_runtime.operators.sequence.fused_cells import fused_cell
from mxloom_runtime.operators.sequence.recurrent_cells import CELLS, States
from mxloom_runtime.operators.sequence.sequences import checked_lengths, reversed_in_time


class RNN(Differentiable):
    """A sweep is one direction of one layer. Sweeps are numbered as the states' first axis is."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        # Recomputing the forward pass would draw different dropout masks.
        self.saves_operands = not settings["p"]
        self.gates, self.cell = CELLS[settings["mode"]]
        self.directions = 2 if settings["bidirectional"] else 1
        self.sweeps = settings["num_layers"] * self.directions
        self.width = settings["projection_size"] or settings["state_size"]
        self.state_names = ("state", "state_cell")[: 1 + (settings["mode"] == "lstm")]

    def output_names(self) -> Sequence[str]:
        count = len(self.state_names) if self.settings["state_outputs"] else 0
        return ("output", "state_output", "statecell_output")[: 1 + count]

    def parts(self, features: int, sweeps: int) -> Iterator[tuple[int, str, Shape]]:
        """The sweep, name and shape of each part of the parameters, in order."""
        size = self.settings["state_size"]
        for sweep in range(sweeps):
            columns = features if sweep < self.directions else self.directions * self.width
            yield sweep, "input", (self.gates * size, columns)
            yield sweep, "hidden", (self.gates * size, self.width)
            if self.settings["projection_size"]:
                yield sweep, "projection", (self.width, size)
        for sweep in range(sweeps):
            yield sweep, "input_bias", (self.gates * size,)
            yield sweep, "hidden_bias", (self.gates * size,)

    def _parameter_count(self, features: int) -> int:
        """Computed in constant time, since every layer after the first has the same size."""
        one, two = (
            sum(math.prod(shape) for _, _, shape in self.parts(features, n * self.directions))
            for n in (1, 2)
        )
        return int(one + (two - one) * (self.settings["num_layers"] - 1))

    def views(self, parameters: Array, features: int) -> list[Weights]:
        views: list[Weights] = [{} for _ in range(self.sweeps)]
        for sweep, name, shape in self.parts(features, self.sweeps):
            size = math.prod(shape)
            views[sweep][name], parameters = parameters[:size].reshape(shape), parameters[size:]
        return views

    def _check_settings(self) -> None:
        low, high = self.settings["lstm_state_clip_min"], self.settings["lstm_state_clip_max"]
        if (low is None) != (high is None) or (low is not None and low > high):
            raise MXNetError("lstm_state_clip_min and lstm_state_clip_max must form a range")
        for name in ("projection_size", "lstm_state_clip_min"):
            if self.settings[name] is not None and self.settings["mode"] != "lstm":
                raise MXNetError(f"{name} is only for the mode lstm")

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        self._check_settings()
        data = (UNKNOWN,) * 3 if inputs[0] is None else inputs[0]
        require_rank(data, "data", 3)
        steps, batch, features = data
        if features != UNKNOWN:
            expect(inputs, 1, (self._parameter_count(features),), "parameters")
        for number, name in enumerate(self.state_names):
            shape = (self.sweeps, batch, self.settings["state_size"] if number else self.width)
            expect(inputs, 2 + number, shape, name)
            if self.settings["state_outputs"]:
                unify(outputs, 1 + number, shape)
        if self.settings["use_sequence_length"]:
            expect(inputs, len(inputs) - 1, (batch,), "sequence_length")
        unify(outputs, 0, (steps, batch, self.directions * self.width))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        dtype = share_dtype(inputs, outputs, range(2 + len(self.state_names)))
        require_floats([dtype])
        outputs[:] = [dtype] * len(outputs)

    def _sweep(
        self, data: Array, weights: Weights, states: States, lengths: Array | None, training: bool
    ) -> tuple[Array, States, SweepBack]:
        """Past its length, a sample keeps its states and gives zeros."""
        if lengths is None and compiled_sweep.applies(self.settings, data, weights):
            return compiled_sweep.sweep(self.settings["mode"], data, weights, states)
        if lengths is None and cudnn_sweep.applies(self.settings, data, weights):
            return cudnn_sweep.sweep(self.settings["mode"], data, weights, states, training)
        flat, projection = data.reshape(-1, data.shape[2]), weights.get("projection")
        fresh = multiply(flat, weights["input"].T).reshape(*data.shape[:2], -1)
        fresh += weights["input_bias"]
        hidden = weights["hidden"].T.copy()
        output, trace = np.empty((*data.shape[:2], self.width), data.dtype, like=data), []

        cell = fused_cell(back_end_of(context_of(data)), self.settings) or self.cell

        def chosen(time: int, running: Array, ended: Any) -> Array:
            return running if lengths is None else np.where(time < lengths[:, None], running, ended)

        for time in range(len(data)):
            carried = multiply(states[0], hidden) + weights["hidden_bias"]
            after, step_back = cell(fresh[time], carried, states, self.settings)
            trace.append((states[0], after[0], step_back))
            if projection is not None:
                after[0] = multiply(after[0], projection.T)
            output[time] = chosen(time, after[0], 0)
            states = [chosen(time, *pair) for pair in zip(after, states, strict=True)]

        def back(
            grad: Array, state_grads: States, totals: Weights, wants_data: bool
        ) -> tuple[Array | None, States]:
            fresh_grad, carried_grad = np.empty_like(fresh), np.empty_like(fresh)
            for time, (_, unprojected, step_back) in reversed(list(enumerate(trace))):
                heads = [
                    chosen(time, g, 0) for g in (state_grads[0] + grad[time], *state_grads[1:])
                ]
                if projection is not None:
                    totals["projection"] += multiply(heads[0].T, unprojected)
                    heads[0] = multiply(heads[0], projection)
                fresh_grad[time], carried_grad[time], earlier = step_back(heads)
                earlier[0] = earlier[0] + multiply(carried_grad[time], weights["hidden"])
                state_grads = [chosen(time, *g) for g in zip(earlier, state_grads, strict=True)]
            hiddens = np.vstack([before for before, _, _ in trace])
            for name, gates, read in (
                ("input", fresh_grad, flat),
                ("hidden", carried_grad, hiddens),
            ):
                totals[name] += multiply(gates.reshape(len(read), -1).T, read)
                totals[f"{name}_bias"] += summed(gates, (0, 1))
            if not wants_data:
                return None, state_grads
            data_grad = multiply(fresh_grad.reshape(len(flat), -1), weights["input"])
            return data_grad.reshape(data.shape), state_grads

        return output, states, back

    def _dropout_mask(self, data: Array, call: Call) -> Array | None:
        rate = self.settings["p"]
        if not (rate and call.training):
            return None
        scale = data.dtype.type(1 / (1 - rate) if rate < 1 else 0)
        return as_array((uniform(call, data.shape, np.float32) >= rate) * scale)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if not self.saves_operands:
            inputs = [array.copy() for array in inputs]
        data, parameters, *initial = inputs
        features, lengths = data.shape[2], None
        if self.settings["use_sequence_length"]:
            lengths = checked_lengths(initial.pop(), "sequence_length", 0, len(data))
        weights = self.views(parameters, features)
        final, backs, masks = [np.empty_like(state) for state in initial], [], []
        layers = np.arange(self.sweeps).reshape(-1, self.directions).tolist()

        def directed(array: Array, sweep: int) -> Array:
            return reversed_in_time(array, lengths) if sweep % self.directions else array

        for sweeps in layers:
            masks.append(mask := self._dropout_mask(data, call) if sweeps[0] else None)
            data, halves = data if mask is None else data * mask, []
            for sweep in sweeps:
                states = [state[sweep] for state in initial]
                half, states, back = self._sweep(
                    directed(data, sweep), weights[sweep], states, lengths, call.training
                )
                halves.append(directed(half, sweep))
                backs.append(back)
                for target, state in zip(final, states, strict=True):
                    target[sweep] = state
            data = np.concatenate(halves, 2)

        def pullback(grad: Array, *final_grads: Array, wants_data: bool) -> list[Array | None]:
            state_grads = [each.copy() for each in final_grads] or list(map(np.zeros_like, initial))
            parameters_grad = np.zeros(parameters.shape, parameters.dtype, like=parameters)
            totals = self.views(parameters_grad, features)
            for sweeps, mask in zip(layers[::-1], masks[::-1], strict=True):
                terms = []
                for start, sweep in zip((0, self.width), sweeps, strict=False):
                    half = grad[:, :, start : start + self.width]
                    heads = [each[sweep] for each in state_grads]
                    goes_on = wants_data or sweeps[0] > 0
                    term, heads = backs[sweep](directed(half, sweep), heads, totals[sweep], goes_on)
                    terms += [] if term is None else [directed(term, sweep)]
                    for target, head in zip(state_grads, heads, strict=True):
                        target[sweep] = head
                if not terms:
                    return [None, parameters_grad, *state_grads]
                grad = sum(terms[1:], start=terms[0])
                grad = grad if mask is None else grad * mask
            return [grad, parameters_grad, *state_grads]

        return [data, *final], pullback

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        call = replace(call, saved=partial(call.saved, wants_data=needed[0]))
        return super().backward(gradients, inputs, outputs, needed, call)


lowers(RNN)(StackLowering)
