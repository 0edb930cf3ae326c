"""One direction of one LSTM or GRU layer, with all its time steps in one kernel call."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Layout
from mxloom_runtime.backends.cpu.program import FLOAT32, CpuProgram, is_plain, multiply
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.operators.sequence.recurrent_cells import States

Weights = dict[str, Array]
SweepBack = Callable[[Array, States, Weights, bool], tuple[Array | None, States]]
"""From the gradients of a sweep's results to those of its states, and of its data if asked.

It fills `Weights`, which start as zeros.
"""


def applies(settings: Mapping[str, Any], data: Array, weights: Weights) -> bool:
    is_usual = settings["mode"] in ("lstm", "gru") and settings["lstm_state_clip_min"] is None
    is_compiled = data.size > 0 and all(map(is_plain, weights.values()))
    return is_usual and is_compiled and "projection" not in weights


def sweep(data: Array, weights: Weights, states: States) -> tuple[Array, States, SweepBack]:
    (steps, samples, features), (depth, units) = data.shape, weights["hidden"].shape
    flat = np.ascontiguousarray(data).reshape(-1, features)
    gates = np.empty((len(flat), depth), FLOAT32)
    history = [np.empty((steps + 1, samples, units), FLOAT32) for _ in states]
    for every_step, state in zip(history, states, strict=True):
        every_step[0] = state
    is_lstm = len(states) > 1
    shared: dict[str, Any] = {
        "gates": gates,
        "hiddens": history[0],
        "cells": history[1] if is_lstm else None,
        "carried": None if is_lstm else np.empty((len(flat), units), FLOAT32),
        "weight": weights["hidden"],
        "steps": steps,
        "samples": samples,
        "units": units,
    }
    program = CpuProgram()
    program.add_product(gates, flat, weights["input"].T, weights["input_bias"])
    program.sweep(bias=weights["hidden_bias"], **shared)
    program.run()

    def back(
        grad: Array, state_grads: States, totals: Weights, wants_data: bool
    ) -> tuple[Array | None, States]:
        of_states, of_fresh = [each.copy() for each in state_grads], np.empty_like(gates)
        of_carried, program = of_fresh if is_lstm else np.empty_like(gates), CpuProgram()
        program.sweep_backward(
            of_output=np.ascontiguousarray(grad),
            of_fresh=of_fresh,
            of_carried=of_carried,
            of_hidden=of_states[0],
            of_cell=of_states[1] if is_lstm else None,
            **shared,
        )
        earlier = history[0][:-1].reshape(-1, units)
        program.add_product(totals["input"], of_fresh.T, flat)
        program.add_product(totals["hidden"], of_carried.T, earlier)
        layout = Layout(len(flat), depth, 1)
        program.sum_channels(sums=totals["input_bias"], data=of_fresh, layout=layout)
        if is_lstm:
            program.add_copies(totals["input_bias"], [totals["hidden_bias"]])
        else:
            program.sum_channels(sums=totals["hidden_bias"], data=of_carried, layout=layout)
        program.run()
        of_data = multiply(of_fresh, weights["input"]).reshape(data.shape) if wants_data else None
        return of_data, of_states

    return history[0][1:], [every_step[-1] for every_step in history], back
