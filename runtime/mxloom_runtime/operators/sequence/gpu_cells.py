"""The gates of a recurrent time step in one launch, and their gradients in another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.program import GpuProgram
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.operators.sequence.recurrent_cells import Cell, States, StepBack


def _room(model: Any) -> Any:
    return model.gpu.empty(model.shape, model.dtype)


def _launch(kernel: str, state: Any, *arrays: Any) -> None:
    program = GpuProgram(state.gpu)
    program.launch(kernel, [contiguous(each) for each in arrays], state.shape)
    program.run()


def _lstm(
    fresh: Any, carried: Any, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    before, operands = states[1], (fresh, carried, states[1])
    hidden, cell = _room(before), _room(before)
    _launch("lstm_step", before, *operands, hidden, cell)

    def back(grads: States) -> tuple[Any, Any, States]:
        gates, earlier = _room(fresh), _room(before)
        _launch("lstm_step_backward", before, *operands, *grads, gates, earlier)
        return gates, gates, [np.zeros_like(states[0]), earlier]

    return [hidden, cell], back


def _gru(
    fresh: Any, carried: Any, states: States, settings: Mapping[str, Any]
) -> tuple[States, StepBack]:
    before, operands = states[0], (fresh, carried, states[0])
    hidden = _room(before)
    _launch("gru_step", before, *operands, hidden)

    def back(grads: States) -> tuple[Any, Any, States]:
        of_fresh, of_carried, earlier = map(_room, operands)
        _launch("gru_step_backward", before, *operands, *grads, of_fresh, of_carried, earlier)
        return of_fresh, of_carried, [earlier]

    return [hidden], back


FUSED: dict[str, Cell] = {"lstm": _lstm, "gru": _gru}
