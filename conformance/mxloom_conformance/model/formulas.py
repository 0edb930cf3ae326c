"""One update of each optimizer (OPT-1 to OPT-10). The letters are those of the rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_conformance.model.tensor import Array

State = tuple[Array, ...]


@dataclass(frozen=True)
class Step:
    weight: Array
    gradient: Array
    lr: float
    wd: float
    rescale: float
    count: int
    settings: Mapping[str, Any]

    @property
    def clipped(self) -> Array:
        """The rules' G: the rescaled, clipped gradient without weight decay."""
        return _limit(self.rescale * self.gradient, self.settings.get("clip_gradient"))

    @property
    def decayed_then_clipped(self) -> Array:
        """The rules' H: the rescaled gradient plus weight decay, then clipped."""
        decayed = self.rescale * self.gradient + self.wd * self.weight
        return _limit(decayed, self.settings.get("clip_gradient"))

    @property
    def clipped_then_decayed(self) -> Array:
        return self.clipped + self.wd * self.weight


def _limit(values: Array, bound: float | None) -> Array:
    return np.clip(values, -bound, bound) if bound else values


def _sgd(step: Step, state: State) -> tuple[Array, State]:
    m = step.settings["momentum"] * state[0] - step.lr * step.clipped_then_decayed
    return step.weight + m, (m,)


def _nag(step: Step, state: State) -> tuple[Array, State]:
    momentum, d = step.settings["momentum"], step.lr * step.clipped_then_decayed
    m = momentum * state[0] - d
    return step.weight + momentum * m - d, (m,)


def nag_as_in_mxnet(step: Step, state: State) -> tuple[Array, State]:
    """OPT-17: the stored momentum decays the new weight."""
    weight, (m,) = _nag(step, state)
    return weight, (m - step.lr * step.wd * (weight - step.weight),)


def _adam(step: Step, state: State) -> tuple[Array, State]:
    beta1, beta2, h = step.settings["beta1"], step.settings["beta2"], step.decayed_then_clipped
    m = beta1 * state[0] + (1 - beta1) * h
    v = beta2 * state[1] + (1 - beta2) * h**2
    rate = step.lr * np.sqrt(1 - beta2**step.count) / (1 - beta1**step.count)
    return step.weight - rate * m / (np.sqrt(v) + step.settings["epsilon"]), (m, v)


def _rmsprop(step: Step, state: State) -> tuple[Array, State]:
    settings, h = step.settings, step.decayed_then_clipped
    gamma1, epsilon, bound = settings["gamma1"], settings["epsilon"], settings.get("clip_weights")
    n = gamma1 * state[0] + (1 - gamma1) * h**2
    if not settings.get("centered"):
        return _limit(step.weight - step.lr * h / np.sqrt(n + epsilon), bound), (n, *state[1:])
    a = gamma1 * state[1] + (1 - gamma1) * h
    d = settings["gamma2"] * state[2] - step.lr * h / np.sqrt(n - a**2 + epsilon)
    return _limit(step.weight + d, bound), (n, a, d)


def _adagrad(step: Step, state: State) -> tuple[Array, State]:
    h = state[0] + step.clipped**2
    direction = step.clipped / np.sqrt(h + step.settings["eps"]) + step.wd * step.weight
    return step.weight - step.lr * direction, (h,)


def _adadelta(step: Step, state: State) -> tuple[Array, State]:
    rho, epsilon, g = step.settings["rho"], step.settings["epsilon"], step.clipped
    a = rho * state[0] + (1 - rho) * g**2
    d = g * np.sqrt(state[1] + epsilon) / np.sqrt(a + epsilon)
    b = rho * state[1] + (1 - rho) * d**2
    return step.weight - d - step.wd * step.weight, (a, b)


def _ftrl(step: Step, state: State) -> tuple[Array, State]:
    threshold, g = step.settings["lamda1"], step.clipped
    n = state[1] + g**2
    z = state[0] + g - (np.sqrt(n) - np.sqrt(state[1])) * step.weight / step.lr
    weight = (np.sign(z) * threshold - z) / (
        (step.settings["beta"] + np.sqrt(n)) / step.lr + step.wd
    )
    return np.where(np.abs(z) > threshold, weight, 0.0), (z, n)


def _signum(step: Step, state: State) -> tuple[Array, State]:
    momentum = step.settings["momentum"]
    if not momentum:
        return (1 - step.lr * step.wd) * step.weight - step.lr * np.sign(step.gradient), state
    m = momentum * state[0] - (1 - momentum) * step.clipped_then_decayed
    return (1 - step.lr * step.settings["wd_lh"]) * step.weight + step.lr * np.sign(m), (m,)


@dataclass(frozen=True)
class Formula:
    rule: str
    apply: Callable[[Step, State], tuple[Array, State]]
    states: int
    defaults: Mapping[str, Any]


FORMULAS = {
    "sgd": Formula("OPT-1", _sgd, 1, {"momentum": 0.0}),
    "adam": Formula(
        "OPT-5", _adam, 2, {"learning_rate": 0.001, "beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8}
    ),
    "nag": Formula("OPT-4", _nag, 1, {"momentum": 0.0}),
    "rmsprop": Formula(
        "OPT-6",
        _rmsprop,
        3,
        {"learning_rate": 0.001, "gamma1": 0.9, "gamma2": 0.9, "epsilon": 1e-8},
    ),
    "adagrad": Formula("OPT-7", _adagrad, 1, {"eps": 1e-7}),
    "adadelta": Formula("OPT-8", _adadelta, 2, {"rho": 0.9, "epsilon": 1e-5}),
    "ftrl": Formula("OPT-9", _ftrl, 2, {"learning_rate": 0.1, "lamda1": 0.01, "beta": 1.0}),
    "signum": Formula("OPT-10", _signum, 1, {"learning_rate": 0.01, "momentum": 0.9, "wd_lh": 0.0}),
}
