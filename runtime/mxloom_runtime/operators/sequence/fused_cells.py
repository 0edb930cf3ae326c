"""The gates of a recurrent time step in one kernel call, and their gradients in another."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.operators.sequence.recurrent_cells import Cell, States, StepBack


def fused_cell(back_end: BackEnd, settings: Mapping[str, Any]) -> Cell | None:
    mode = settings["mode"]
    if mode not in _CELLS or settings["lstm_state_clip_min"] is not None:
        return None
    return partial(_CELLS[mode], back_end) if back_end.offers(f"{mode}_step") else None


def _lstm(
    back_end: BackEnd, fresh: Array, carried: Array, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    fresh, carried, old_cell = map(contiguous, (fresh, carried, states[1]))
    (samples, units), program = old_cell.shape, back_end.program()
    hidden, cell = np.empty_like(old_cell), np.empty_like(old_cell)
    program.lstm_step(
        fresh=fresh,
        carried=carried,
        old_cell=old_cell,
        hidden=hidden,
        cell=cell,
        samples=samples,
        units=units,
    )
    program.run()

    def back(grads: States) -> tuple[Array, Array, States]:
        program = back_end.program()
        of_gates, of_old_cell = np.empty_like(fresh), np.empty_like(old_cell)
        program.lstm_step_backward(
            fresh=fresh,
            carried=carried,
            old_cell=old_cell,
            of_hidden=contiguous(grads[0]),
            of_cell=contiguous(grads[1]),
            of_gates=of_gates,
            of_old_cell=of_old_cell,
            samples=samples,
            units=units,
        )
        program.run()
        return of_gates, of_gates, [np.zeros_like(states[0]), of_old_cell]

    return [hidden, cell], back


def _gru(
    back_end: BackEnd, fresh: Array, carried: Array, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    fresh, carried, old_hidden = map(contiguous, (fresh, carried, states[0]))
    (samples, units), program = old_hidden.shape, back_end.program()
    hidden = np.empty_like(old_hidden)
    program.gru_step(
        fresh=fresh,
        carried=carried,
        old_hidden=old_hidden,
        hidden=hidden,
        samples=samples,
        units=units,
    )
    program.run()

    def back(grads: States) -> tuple[Array, Array, States]:
        program = back_end.program()
        of_fresh, of_carried, of_old_hidden = map(np.empty_like, (fresh, carried, old_hidden))
        program.gru_step_backward(
            fresh=fresh,
            carried=carried,
            old_hidden=old_hidden,
            of_hidden=contiguous(grads[0]),
            of_fresh=of_fresh,
            of_carried=of_carried,
            of_old_hidden=of_old_hidden,
            samples=samples,
            units=units,
        )
        program.run()
        return of_fresh, of_carried, [of_old_hidden]

    return [hidden], back


_CELLS = {"lstm": _lstm, "gru": _gru}
