"""One time step of each kind of recurrent layer.

A cell takes the weighted input, the weighted hidden state, and the states. It returns the new
states, and a function from their gradients to those of its arguments. The gradient that it gives
the hidden state leaves out the path through the weights.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.operators.nn.activation import sigmoid

States = list[Array]
StepBack = Callable[[States], tuple[Array, Array, States]]
Cell = Callable[[Array, Array, States, Mapping[str, Any]], tuple[States, StepBack]]


def _plain(
    fresh: Array, carried: Array, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    rectifies = settings["mode"] == "rnn_relu"
    hidden = np.maximum(fresh + carried, 0) if rectifies else np.tanh(fresh + carried)

    def back(grads: States) -> tuple[Array, Array, States]:
        grad = grads[0] * (hidden > 0 if rectifies else 1 - hidden * hidden)
        return grad, grad, [np.zeros_like(states[0])]

    return [hidden], back


def _gru(
    fresh: Array, carried: Array, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    (before,), gated = states, 2 * states[0].shape[1]
    reset, keep = np.split(sigmoid(fresh[:, :gated] + carried[:, :gated]), 2, 1)
    proposal = np.tanh(fresh[:, gated:] + reset * carried[:, gated:])

    def back(grads: States) -> tuple[Array, Array, States]:
        (grad,) = grads
        proposal_grad = grad * (1 - keep) * (1 - proposal * proposal)
        gates = [
            proposal_grad * carried[:, gated:] * reset * (1 - reset),
            grad * (before - proposal) * keep * (1 - keep),
        ]
        fresh_grad = np.hstack([*gates, proposal_grad])
        return fresh_grad, np.hstack([*gates, proposal_grad * reset]), [grad * keep]

    return [proposal + keep * (before - proposal)], back


def _clipped(cell: Array, settings: Mapping[str, Any]) -> Array:
    low, high = settings["lstm_state_clip_min"], settings["lstm_state_clip_max"]
    if low is None:
        return cell
    if settings["lstm_state_clip_nan"]:
        return as_array(np.fmin(np.fmax(cell, low), high))
    return as_array(cell.clip(low, high))


def _lstm(
    fresh: Array, carried: Array, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    admit, keep, proposal, emit = np.split(fresh + carried, 4, 1)
    admit, keep, proposal, emit = sigmoid(admit), sigmoid(keep), np.tanh(proposal), sigmoid(emit)
    unclipped = keep * states[1] + admit * proposal
    cell = _clipped(unclipped, settings)
    squashed = np.tanh(cell)

    def back(grads: States) -> tuple[Array, Array, States]:
        cell_grad = (grads[1] + grads[0] * emit * (1 - squashed * squashed)) * (cell == unclipped)
        gates = np.hstack(
            [
                cell_grad * proposal * admit * (1 - admit),
                cell_grad * states[1] * keep * (1 - keep),
                cell_grad * admit * (1 - proposal * proposal),
                grads[0] * squashed * emit * (1 - emit),
            ]
        )
        return gates, gates, [np.zeros_like(states[0]), cell_grad * keep]

    return [emit * squashed, cell], back


CELLS: dict[str, tuple[int, Cell]] = {
    "rnn_relu": (1, _plain),
    "rnn_tanh": (1, _plain),
    "gru": (3, _gru),
    "lstm": (4, _lstm),
}
"""The number of gates, and the cell."""
