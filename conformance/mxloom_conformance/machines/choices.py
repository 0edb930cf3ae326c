"""Draws from Hypothesis. The first option is the simplest, and what a failure shrinks to."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from hypothesis import strategies as st

from mxloom_conformance.model.optimizer import Recipe
from mxloom_conformance.model.schedules import Schedule
from mxloom_conformance.model.tensor import Array, Tensor, only_rows
from mxloom_conformance.placement import Placement

T = TypeVar("T")

_ELEMENTS = np.array([n / 8 for n in range(-12, 13) if n])
"""Sums of these are exact in float32. They are nonzero, so sparse arrays keep their rows."""

_OWN_SETTINGS: dict[str, dict[str, list[Any]]] = {
    "sgd": {"momentum": [0.5, 0.9], "lazy_update": [False]},
    "adam": {"beta1": [0.5], "beta2": [0.75], "epsilon": [0.125], "lazy_update": [False]},
    "nag": {"momentum": [0.5, 0.9]},
    "rmsprop": {
        "gamma1": [0.5],
        "gamma2": [0.75],
        "epsilon": [0.125],
        "centered": [True],
        "clip_weights": [1.0],
    },
    "adagrad": {"eps": [0.125]},
    "adadelta": {"rho": [0.5], "epsilon": [0.125]},
    "ftrl": {"lamda1": [0.5], "beta": [0.5]},
    "signum": {"momentum": [0.0, 0.5], "wd_lh": [0.125]},
}
_COMMON_SETTINGS: dict[str, list[Any]] = {
    "wd": [0.125, 0.3],
    "rescale_grad": [0.5],
    "clip_gradient": [0.3],
}
_SCHEDULES = (
    Schedule("FactorScheduler", {"step": 2, "factor": 0.5, "base_lr": 0.25}),
    Schedule("MultiFactorScheduler", {"step": [1, 4], "factor": 0.5, "base_lr": 0.25}),
    Schedule("PolyScheduler", {"max_update": 8, "base_lr": 0.25, "final_lr": 0.05}),
    Schedule(
        "CosineScheduler",
        {"max_update": 9, "base_lr": 0.25, "final_lr": 0.05, "warmup_steps": 3}
        | {"warmup_begin_lr": 0.1},
    ),
)


@functools.cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.sampled_from(range(count))


class Choices:
    def __init__(self, data: st.DataObject, placement: Placement) -> None:
        self._data, self._placement = data, placement
        # One drawn seed generates all elements: drawing each would be slower than the calls.
        # Ranges stay below 100, where Hypothesis adds no constants from imported source files.
        self._elements = np.random.default_rng([self.below(32), self.below(32)])

    def below(self, count: int) -> int:
        return self._data.draw(_below(count)) if count > 1 else 0

    def one_of(self, *options: T) -> T:
        return options[self.below(len(options))]

    def one_in(self, count: int) -> bool:
        return self.below(count) == count - 1

    def some_of(self, options: Sequence[T], most: int | None = None) -> list[T]:
        """At least one, without repeats, in any order."""
        left = list(options)
        count = 1 + self.below(min(len(left), most or len(left)))
        return [left.pop(self.below(len(left))) for _ in range(count)]

    def devices(self) -> list[int]:
        gpus, count = self._placement.gpus, self._placement.devices
        devices = self.some_of(range(count))
        # Sometimes use only GPUs or only CPUs, to test resuming from one on the other.
        if self._placement.mixed and not self.one_in(4):
            for kind in (range(gpus), range(gpus, count)):
                if not set(kind).intersection(devices):
                    devices.insert(self.below(len(devices) + 1), self.one_of(*kind))
        return devices

    def values(self, shape: tuple[int, ...]) -> Array:
        return self._elements.choice(_ELEMENTS, shape)

    def classes(self, count: int, classes: int) -> Array:
        return self._elements.integers(classes, size=count).astype(np.float64)

    def tensor(self, shape: tuple[int, ...], *, sparse: bool = False) -> Tensor:
        values = self.values(shape)
        return only_rows(values, self.some_of(range(shape[0]), 2)) if sparse else Tensor(values)

    def recipe(self, *, sparse: bool = False) -> Recipe:
        """An optimizer. With `sparse`, one that takes sparse gradients whatever the weight is."""
        name = self.one_of("sgd", "adam", *([] if sparse else _OWN_SETTINGS))
        settings: dict[str, Any] = {}
        if not self.one_in(6):
            settings["learning_rate"] = self.one_of(0.125, 0.25)
        for setting, options in (_OWN_SETTINGS[name] | _COMMON_SETTINGS).items():
            if choice := self.below(len(options) + 1):
                settings[setting] = options[choice - 1]
        if settings.get("momentum") == 0:
            settings.pop("wd_lh", None)
        if self.one_in(6):
            settings["begin_num_update"] = 2
        return Recipe(name, settings, self.one_of(*_SCHEDULES) if self.one_in(4) else None)
