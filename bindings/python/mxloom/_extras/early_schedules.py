"""The first form of learning rate schedules."""

from __future__ import annotations

from mxloom._api.errors import InvalidValueError, UnimplementedError

__all__ = ["FactorScheduler", "LearningRateScheduler"]


class LearningRateScheduler:
    """A learning rate as a function of the iteration."""

    def __init__(self) -> None:
        self.base_lr = 0.01

    def __call__(self, iteration: int) -> float:
        raise UnimplementedError(f"{type(self).__name__} defines no __call__")


class FactorScheduler(LearningRateScheduler):
    """Multiplies the rate by `factor` after every `step` iterations."""

    def __init__(self, step: int, factor: float = 0.1) -> None:
        if step < 1 or factor >= 1:
            raise InvalidValueError("step must be at least 1, and factor below 1")
        super().__init__()
        self.step, self.factor = step, factor

    def __call__(self, iteration: int) -> float:
        return self.base_lr * self.factor ** (iteration // self.step)
