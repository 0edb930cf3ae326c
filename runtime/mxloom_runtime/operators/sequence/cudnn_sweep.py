"""One direction of one recurrent layer on a GPU, in one call of cuDNN."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.memory import is_on_gpu
from mxloom_runtime.operators.sequence.compiled_sweep import SweepBack, Weights
from mxloom_runtime.operators.sequence.recurrent_cells import States

_MOST_STEPS = 65535


def applies(settings: Mapping[str, Any], data: Any, weights: Weights) -> bool:
    is_usual = settings["lstm_state_clip_min"] is None and "projection" not in weights
    (steps, samples, _), (depth, features) = data.shape, weights["input"].shape
    fits = steps <= _MOST_STEPS and 0 < steps * samples * max(depth, features) < 2**31
    return is_on_gpu(data) and is_usual and fits and bool(data.gpu.cudnn)


def sweep(
    mode: str, data: Any, weights: Weights, states: States, training: bool
) -> tuple[Array, States, SweepBack]:
    from mxloom_runtime.backends.cuda.libraries.recurrent import Sweep

    done = Sweep(data.gpu.cudnn, mode, data, weights, states, training)
    return done.output, done.final, done.back
