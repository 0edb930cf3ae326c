from __future__ import annotations

import itertools
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from orchard._growing import Fruit

_UNSET = object()
MONTHS = ("March", "April")


def between(low: int, high: int = 10, step: int = 1, /) -> list[int]:
    return range(low, min(high, low + 20), step)


def join(first: str, *rest: str, separator: str = _UNSET) -> str:
    return (" " if separator is _UNSET else separator).join([first, *rest])


def tally(**counts: int) -> str:
    return " ".join(f"{name}={count}" for name, count in sorted(counts.items()))


def varieties(names: set[str]) -> set[str]:
    return names | {"crab"}


def heaviest(fruit: list[Fruit]) -> Fruit | None:
    return max(fruit, key=lambda each: each.grams, default=None)


def mean(weights, scale=1.0):
    """The mean weight.

    Parameters
    ----------
    weights : array-like of shape (n,)
        In grams.

    Returns
    -------
    mean : float
    """
    return np.float32(np.sum(weights) / max(np.size(weights), 1) * scale)


def weighed(weights: np.ndarray) -> float | np.ndarray:
    return np.int16(weights.size) if weights.ndim == 1 else weights.sum(0) / 2


def ring_dates(first: datetime) -> Iterator[tuple[int, datetime]]:
    return ((year, first + timedelta(365 * year)) for year in itertools.count())


def encode(by_plot: bool) -> object:
    return {(1, 2): "fig"} if by_plot else {"fig": 1}


def local_noon() -> object:
    return datetime(2024, 2, 29, 12)


def sizes(weights: np.ndarray) -> list[int]:
    return np.array(weights.shape, np.int16)


def harvest_log(file: Path, line: str) -> int:
    with file.open("a", encoding="utf-8") as log:
        log.write(line)
    return file.stat().st_size
