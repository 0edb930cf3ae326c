"""An updater's states, as they are saved and loaded."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.training.optimizer.base import Key, Optimizer, State, copied


@dataclass
class Saved:
    state: State
    count: int | None
    master: NDArray | None
    spare: bool = False
    """Whether the arrays were read from a file and are still unclaimed, so they need no copy."""

    def claim(self) -> Saved:
        """With arrays that belong to the caller alone."""
        if self.spare:
            self.spare = False
            return self
        return Saved(copied(self.state), self.count, self.master and self.master.duplicate())


@dataclass(frozen=True)
class Snapshot:
    entries: dict[Key, Saved]
    num_update: int | None
    """None if the file has no counts. The optimizer then keeps its own."""
    optimizer: Optimizer | None
    taken_from: Optimizer | None = None
    from_mxnet: bool = False

    def require_fit(self, label: str, live: Optimizer, weights: Mapping[Any, NDArray]) -> None:
        """Raises unless each state suits its weight, if that is among these."""
        for key in filter(weights.__contains__, self.entries):
            weight, saved = weights[key], self.entries[key]
            try:
                (self.optimizer or live).validate_state(key, weight, saved.state)
            except MXNetError as error:
                raise error.within(f"{label}: ") from None


def checked_count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < 2**62:
        shown = repr(value) if isinstance(value, int | float | str | None) else type(value).__name__
        raise ValueError(f"{shown:.40} is no count")
    return value
