"""The shuffling of iterators and samplers, for which MXNet uses NumPy's global generator.

If a program never calls `np.random.seed`, `mx.random.seed` seeds the shuffles. If it does,
repeating a value of `mx.random.seed` still repeats them, as long as NumPy's generator is not used
in between.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.core import random
from mxloom_runtime.core.arrays import Array


def follows_numpy() -> bool:
    # `np.random.seed` drops the seed sequence that NumPy's global generator began with.
    return not random.last_seeding() or np.random.mtrand._rand._bit_generator._seed_seq is None  # type: ignore[attr-defined]


def _numpy_state() -> tuple[Any, ...]:
    """The state of NumPy's global generator, in a form that can be compared."""
    state = np.random.get_state()
    return tuple(each.tolist() if isinstance(each, np.ndarray) else each for each in state)


class _NumpyOrders:
    def __init__(self) -> None:
        self._seeding: random.Seeding | None = None
        self._left_at: tuple[Any, ...] = ()
        self._starts: dict[int, tuple[Any, ...]] = {}
        self._replay: np.random.RandomState | None = None

    def permutation(self, length: int) -> Array:
        if (state := _numpy_state()) != self._left_at:
            self._starts, self._replay = {}, None
        if (seeding := random.last_seeding()) and seeding is not self._seeding:
            self._seeding, self._replay = seeding, None
            if (start := self._starts.setdefault(seeding.value, state)) is not state:
                self._replay = np.random.RandomState()
                self._replay.set_state(start)
        order = (self._replay or np.random).permutation(length)
        self._left_at = _numpy_state()
        return order


_numpy_orders = _NumpyOrders()
_host_orders: np.random.Generator | None = None


def seed_by_host(seed_state: int) -> None:
    """Seeds the shuffles from the host's generator, since AI::MXNet's follow Perl's `srand`."""
    global _host_orders
    _host_orders = np.random.default_rng(seed_state)


def permutation(length: int) -> Array:
    if _host_orders and not random.last_seeding():
        return _host_orders.permutation(length)
    return (_numpy_orders if follows_numpy() else random.generator()).permutation(length)
