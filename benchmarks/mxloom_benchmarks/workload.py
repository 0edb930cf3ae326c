"""What the libraries' workloads share. It runs in each library's own environment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

BATCH, RATE, MOMENTUM = 128, 0.01, 0.9
SLOW_RATE = 1e-4
"""For deep networks, where large steps would magnify rounding until no two libraries agree."""
MLP = (784, 128, 64, 10)
MOBILENET = [(64, 1), (128, 2), (128, 1), (256, 2), (256, 1), (512, 2), *[(512, 1)] * 5]
MOBILENET += [(1024, 2), (1024, 1)]
LSTM_STEPS, LSTM_BATCH, LSTM_SIZE = 35, 32, 200
EMBEDDING_WIDTH, EMBEDDING_ROWS = 64, 256


@dataclass(frozen=True)
class Workload:
    step: Callable[[], object]
    result: Callable[[], Any]
    """Numbers that every library must agree on after the same steps."""
    prepare: Callable[[], object] | None = None
    """Runs before each step, and is not timed."""


def seeded(shape: Sequence[int]) -> Any:
    """Deterministic values for a shape, the same in every library, scaled like initial weights."""
    values = np.random.RandomState(sum(shape)).standard_normal(shape)
    return (values * np.sqrt(2 / np.prod(shape[1:])) if len(shape) > 1 else values / 10).astype(
        "f4"
    )


def samples(*shape: int) -> Any:
    return np.random.RandomState(0).standard_normal(shape).astype("f4")


def classes(count: int | tuple[int, ...], below: int) -> Any:
    return np.random.RandomState(1).randint(0, below, count)
