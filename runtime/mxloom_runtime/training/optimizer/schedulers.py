"""Learning rates as functions of the update count alone."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from mxloom_runtime.core.errors import BadValueError, PreconditionError, UnimplementedError
from mxloom_runtime.core.settings import Setting
from mxloom_runtime.training.registry import Registry


class LRScheduler:
    warmup_steps = Setting()
    warmup_begin_lr = Setting()
    warmup_final_lr = Setting("base_lr")
    warmup_mode = Setting()

    def __init__(self, **settings: Any) -> None:
        # As given. An optimizer overwrites `base_lr`, but not the rate that warm-up aims for.
        self.settings = settings
        self.base_lr: float = settings["base_lr"]
        self.check_settings(settings)

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        if settings["warmup_begin_lr"] > settings["base_lr"]:
            raise BadValueError("warmup_begin_lr must not be above base_lr")
        for name in ("factor", "pwr"):
            if not settings.get(name, 0) >= 0:
                raise BadValueError(f"{name} must be at least 0, not {settings[name]}")

    def rate(self, num_update: int) -> float:
        if num_update < self.warmup_steps:
            return self.get_warmup_lr(num_update)
        return self._after_warmup(num_update)

    def get_warmup_lr(self, num_update: int) -> float:
        if not 0 <= num_update < self.warmup_steps:
            raise PreconditionError(f"update {num_update} is not part of the warm-up")
        begin, end = self.settings["warmup_begin_lr"], self.settings["base_lr"]
        rises = self.settings["warmup_mode"] == "linear"
        return float(begin + rises * (end - begin) * num_update / self.warmup_steps)

    def _after_warmup(self, num_update: int) -> float:
        raise UnimplementedError(f"{type(self).__name__} has no rate")


def _decayed(rate: float, factor: float, drops: int) -> float:
    """The first drops are multiplied in one at a time, which rounds exactly as MXNet does."""
    singly = min(drops, 32)
    return float(math.prod([factor] * singly, start=rate) * factor ** (drops - singly))


class FactorScheduler(LRScheduler):
    step = Setting()
    factor = Setting()
    stop_factor_lr = Setting()

    def _after_warmup(self, num_update: int) -> float:
        drops = max(num_update - 1, 0) // self.settings["step"]
        rate = _decayed(self.base_lr, self.settings["factor"], drops)
        return max(rate, self.settings["stop_factor_lr"]) if drops else rate


class MultiFactorScheduler(LRScheduler):
    step = Setting()
    factor = Setting()

    def check_settings(self, settings: Mapping[str, Any]) -> None:
        if any(a >= b for a, b in pairwise([0, *settings["step"]])):
            raise BadValueError("step must be a rising list of update numbers, from 1 on")
        super().check_settings(settings)

    def _after_warmup(self, num_update: int) -> float:
        drops = bisect_left(self.settings["step"], num_update)
        return _decayed(self.base_lr, self.settings["factor"], drops)


class _Annealing(LRScheduler):
    """Starts from the base rate that it was made with, whatever an optimizer sets (OPT-15)."""

    max_update = Setting()
    final_lr = Setting()

    def _after_warmup(self, num_update: int) -> float:
        span = self.settings["max_update"] - self.warmup_steps
        progress = min((num_update - self.warmup_steps) / span, 1) if span > 0 else 1
        base, final = self.settings["base_lr"], self.settings["final_lr"]
        return float(final + (base - final) * self._remaining(progress))

    def _remaining(self, progress: float) -> float:
        raise NotImplementedError


class PolyScheduler(_Annealing):
    pwr = Setting()

    def _remaining(self, progress: float) -> float:
        return float((1 - progress) ** self.settings["pwr"])


class CosineScheduler(_Annealing):
    def _remaining(self, progress: float) -> float:
        return (1 + math.cos(math.pi * progress)) / 2


SCHEDULERS = Registry("scheduler", LRScheduler, {})
