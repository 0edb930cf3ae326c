"""Functions of plain values."""

import math
from collections.abc import Callable
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

FREEZING_POINT = 273.15
SEASONS = ["spring", "summer", "autumn", "winter"]


def next_due(last: datetime, clock: Callable[[datetime], datetime]) -> datetime:
    return clock(last)


def tally(amounts: list[tuple[str, int]], bounds: tuple[int, int]) -> list[tuple[str, int, int]]:
    kept: dict[str, list[int]] = {}
    for label, amount in amounts:
        if bounds[0] <= amount <= bounds[1]:
            kept.setdefault(label, []).append(amount)
    return [(label, sum(own), len(own)) for label, own in kept.items()]


def in_capitals(region: tuple[Any, ...]) -> tuple[Any, ...]:
    name, parts, warden = region
    return name.upper(), [in_capitals(part) for part in parts], warden


def totals(grid: NDArray[np.float64], along: int) -> NDArray[np.float64]:
    return np.asarray(grid.sum(along))


def numbered(shape: tuple[int, ...]) -> NDArray[np.int64]:
    if math.prod(shape) > 10**6:
        raise ValueError("an array may have a million elements at most")
    return np.arange(math.prod(shape)).reshape(shape)


def count_wet_days(rainfall: NDArray[np.uint8]) -> int:
    return int(np.count_nonzero(rainfall))


def to_kelvin(degrees: float) -> float:
    return degrees + FREEZING_POINT
