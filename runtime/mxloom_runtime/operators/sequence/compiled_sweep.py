"""One direction of one recurrent layer, with all its time steps in one kernel call."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Activation, Layout
from mxloom_runtime.backends.cpu.program import FLOAT32, CpuProgram, aligned, is_plain
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sequence.recurrent_cells import CELLS, States

Weights = dict[str, Array]
SweepBack = Callable[[Array, States, Weights, bool], tuple[Array | None, States]]
"""From the gradients of a sweep's results to those of its states, and of its data if asked.

It fills `Weights`, which start as zeros.
"""
_PLAIN_CELLS = {"rnn_relu": Activation.RELU, "rnn_tanh": Activation.TANH}
_FLOATS_PER_LINE = 16


def is_usual(settings: Mapping[str, Any]) -> bool:
    return settings["lstm_state_clip_min"] is None and not settings["projection_size"]


def _kept_shapes(mode: str, steps: int, samples: int, units: int) -> dict[str, Shape]:
    shapes: dict[str, Shape] = {"gates": (steps * samples, CELLS[mode][0] * units)}
    shapes["hiddens"] = (steps + 1, samples, units)
    if mode == "lstm":
        shapes["cells"] = shapes["hiddens"]
    if mode == "gru":
        shapes["carried"] = (steps * samples, units)
    return shapes


def _padded_size(shape: Shape) -> int:
    return -(-math.prod(shape) // _FLOATS_PER_LINE) * _FLOATS_PER_LINE


def kept_size(mode: str, steps: int, samples: int, units: int) -> int:
    return sum(map(_padded_size, _kept_shapes(mode, steps, samples, units).values()))


class Sweep:
    def __init__(self, mode: str, steps: int, samples: int, weights: Weights, kept: Array) -> None:
        """`kept` has `kept_size` floats, for its results and for what its gradient reads."""
        units, self._mode, self._weights = weights["hidden"].shape[1], mode, weights
        arrays: dict[str, Array] = {}
        for name, shape in _kept_shapes(mode, steps, samples, units).items():
            arrays[name], kept = (
                kept[: math.prod(shape)].reshape(shape),
                kept[_padded_size(shape) :],
            )
        self._gates = arrays["gates"]
        self._history = [arrays[name] for name in ("hiddens", "cells") if name in arrays]
        self.output, self.final = self._history[0][1:], [each[-1] for each in self._history]
        self._arguments: dict[str, Any] = {
            **arrays,
            "weight": weights["hidden"],
            "steps": steps,
            "samples": samples,
            "units": units,
            "activation": _PLAIN_CELLS.get(mode, Activation.IDENTITY),
        }

    def forward(self, program: Program, data: Array, states: States) -> None:
        for every_step, state in zip(self._history, states, strict=True):
            program.add_copies(state, [every_step[0]])
        flat, weights = data.reshape(len(self._gates), -1), self._weights
        program.add_product(self._gates, flat, weights["input"].T, weights["input_bias"])
        program.sweep(bias=weights["hidden_bias"], **self._arguments)

    def backward(
        self,
        program: Program,
        data: Array,
        of_output: Array,
        of_states: States,
        of_weights: Weights | None,
        of_data: Array | None,
    ) -> None:
        """`of_states` has the gradients of the last states, and gets those of the first."""
        rows, depth = shape = self._gates.shape
        of_fresh = of_carried = program.scratch("of_fresh", shape, FLOAT32)
        if self._mode == "gru":
            of_carried = program.scratch("of_carried", shape, FLOAT32)
        program.sweep_backward(
            of_output=of_output,
            of_fresh=of_fresh,
            of_carried=of_carried,
            of_hidden=of_states[0],
            of_cell=of_states[1] if self._mode == "lstm" else None,
            **self._arguments,
        )
        if of_data is not None:
            program.add_product(of_data.reshape(rows, -1), of_fresh, self._weights["input"])
        if of_weights is None:
            return
        earlier, layout = self._history[0][:-1].reshape(rows, -1), Layout(rows, depth, 1)
        program.add_product(of_weights["input"], of_fresh.T, data.reshape(rows, -1))
        program.add_product(of_weights["hidden"], of_carried.T, earlier)
        program.sum_channels(sums=of_weights["input_bias"], data=of_fresh, layout=layout)
        if of_carried is of_fresh:
            program.add_copies(of_weights["input_bias"], [of_weights["hidden_bias"]])
        else:
            program.sum_channels(sums=of_weights["hidden_bias"], data=of_carried, layout=layout)


def applies(settings: Mapping[str, Any], data: Array, weights: Weights) -> bool:
    return is_usual(settings) and data.size > 0 and all(map(is_plain, weights.values()))


def sweep(
    mode: str, data: Array, weights: Weights, states: States
) -> tuple[Array, States, SweepBack]:
    """Runs it at once."""
    (steps, samples, _), data = data.shape, np.ascontiguousarray(data)
    kept = aligned((kept_size(mode, steps, samples, weights["hidden"].shape[1]),))
    done, program = Sweep(mode, steps, samples, weights, kept), CpuProgram()
    done.forward(program, data, list(map(np.ascontiguousarray, states)))
    program.run()

    def back(
        grad: Array, state_grads: States, totals: Weights, wants_data: bool
    ) -> tuple[Array | None, States]:
        of_states, program = [each.copy() for each in state_grads], CpuProgram()
        of_data = np.empty_like(data) if wants_data else None
        done.backward(program, data, np.ascontiguousarray(grad), of_states, totals, of_data)
        program.run()
        return of_data, of_states

    return done.output, done.final, back
