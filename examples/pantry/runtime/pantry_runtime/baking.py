"""Trays of biscuits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def totals(tray: NDArray[Any], along: int) -> NDArray[Any]:
    return np.atleast_1d(tray.sum(along))


def cut(cake: tuple[int, ...], pieces: tuple[int | None, ...]) -> tuple[int, ...]:
    return tuple(side // (count or 1) for side, count in zip(cake, pieces, strict=True))
