"""Dynamic loss scaling, for a program that trains in float16."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from mxloom._extras.by_name import on_arrays

__all__ = ["LossScaler"]

_STEPS_BEFORE_GROWTH, _LARGEST = 2000, 2.0**24


class LossScaler:
    """It halves the scale after an overflow, and doubles it after 2,000 steps without one."""

    def __init__(self) -> None:
        self._scale = self._next = 2.0**16
        self._good_steps = 0

    @property
    def loss_scale(self) -> float:
        return self._scale

    def has_overflow(self, params: Iterable[Any]) -> bool:
        """Whether any gradient is not finite, in which case the step should be skipped."""
        gradients = [each.list_grad()[0] for each in params if each.grad_req != "null"]
        overflows = not all(on_arrays("all_finite", each) for each in gradients)
        self._scale, self._good_steps = self._next, 0 if overflows else self._good_steps + 1
        if overflows:
            self._next = self._scale / 2
        elif self._good_steps == _STEPS_BEFORE_GROWTH:
            self._next, self._good_steps = min(2 * self._scale, _LARGEST), 0
        return overflows
