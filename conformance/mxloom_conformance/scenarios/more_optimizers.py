"""The optimizers that the machines leave out, against their formulas."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.scenarios.registry import scenario

_START = np.array([[1.0, -0.5], [0.25, 2.0]])
_GRADIENTS = np.array(
    [[0.5, -2, 0.125, 1], [1, 0.75, -0.25, 0.5], [-1.5, 0.25, 0.5, 3], [1, 1, 2, -1]]
)
_RATE, _DECAY, _FIRST, _SECOND = 0.25, 0.125, 0.5, 0.75
_BETAS = {"beta1": _FIRST, "beta2": _SECOND}


class _State:
    """Every running value begins as 0."""

    mean: Any
    square: Any

    def __getattr__(self, name: str) -> Any:
        return 0.0

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = value

    def average(self, g: Any) -> None:
        self.mean = _FIRST * self.mean + (1 - _FIRST) * g
        self.square = _SECOND * self.square + (1 - _SECOND) * g**2


def _ftml(w: Any, g: Any, t: int, s: _State) -> Any:
    s.average(g := g + _DECAY * w)
    before, s.d = s.d, (1 - _FIRST**t) / _RATE * (np.sqrt(s.square / (1 - _SECOND**t)) + 0.5)
    s.z = _FIRST * s.z + (1 - _FIRST) * g - (s.d - _FIRST * before) * w
    return -s.z / s.d


def _lamb(w: Any, g: Any, t: int, s: _State) -> Any:
    s.average(g)
    step = s.mean / (1 - _FIRST**t) / (np.sqrt(s.square / (1 - _SECOND**t)) + 0.5) + _DECAY * w
    return w - _RATE * np.clip(np.linalg.norm(w), 0.5, 2) / np.linalg.norm(step) * step


def _adamax(w: Any, g: Any, t: int, s: _State) -> Any:
    s.average(g := g + _DECAY * w)
    s.peak = np.maximum(_SECOND * s.peak, np.abs(g))
    return w - _RATE / (1 - _FIRST**t) * s.mean / s.peak


def _nadam(w: Any, g: Any, t: int, s: _State) -> Any:
    s.average(g := g + _DECAY * w)
    momenta = _FIRST * (1 - 0.96 ** (2.0 * np.arange(1, t + 2)) / 2)
    ahead = (1 - momenta[-2]) * g / (1 - momenta[:-1].prod())
    ahead += momenta[-1] * s.mean / (1 - momenta.prod())
    return w - _RATE * ahead / (np.sqrt(s.square / (1 - _SECOND**t)) + 0.5)


def _dcasgd(w: Any, g: Any, t: int, s: _State) -> Any:
    s.step = -_RATE * (g + _DECAY * w + 0.25 * g**2 * s.step)
    return w + s.step


def _lars(w: Any, g: Any, t: int, s: _State) -> Any:
    trust = 0.5 * np.linalg.norm(w) / (np.linalg.norm(g) + _DECAY * np.linalg.norm(w) + 0.25)
    s.step = 0.5 * s.step - _RATE * trust * (g + _DECAY * w)
    return w + s.step


def _lbsgd(w: Any, g: Any, t: int, s: _State) -> Any:
    if t % 2:
        s.held = g
        return w
    s.step = 0.5 * s.step - _RATE * (1 + t / 160) * ((s.held + g) / 2 + _DECAY * w)
    return w + s.step


def _by_rows(w: Any, g: Any, t: int, s: _State) -> Any:
    s.history = s.history + (g**2).mean(1, keepdims=True)
    return w - _RATE * g / np.sqrt(s.history + 0.5)


_BOUNDS = {"lower_bound": 0.5, "upper_bound": 2.0, "bias_correction": True}
_CASES: list[tuple[str, dict[str, Any], Callable[[Any, Any, int, _State], Any]]] = [
    ("FTML", {**_BETAS, "epsilon": 0.5}, _ftml),
    ("LAMB", {**_BETAS, "epsilon": 0.5, **_BOUNDS}, _lamb),
    ("Adamax", _BETAS, _adamax),
    ("Nadam", {**_BETAS, "epsilon": 0.5, "schedule_decay": 2.0, "m_schedule": 1.0}, _nadam),
    ("DCASGD", {"momentum": 0.0, "lamda": 0.25}, _dcasgd),
    ("LARS", {"momentum": 0.5, "eta": 0.5, "eps": 0.25, "lazy_update": False}, _lars),
    ("LBSGD", {"momentum": 0.5, "batch_scale": 2}, _lbsgd),
    ("GroupAdaGrad", {"eps": 0.5}, _by_rows),
    ("TestOptimizer", {}, lambda w, g, t, s: w + g),
]


@scenario("OPT-18")
def the_other_optimizers_follow_their_formulas(check: Checker) -> None:
    api = check.api
    for name, attributes, formula in _CASES:
        decay = 0.0 if name == "GroupAdaGrad" else _DECAY
        optimizer = api.make(f"{name}.new", learning_rate=_RATE, wd=decay, rescale_grad=0.5)
        check.sets(optimizer, name, **attributes)
        updater = api.make("optimizer.get_updater", optimizer=optimizer)
        weight, expected, state = api.array(_START), _START, _State()
        for count, gradient in enumerate(_GRADIENTS.reshape(-1, 2, 2), 1):
            expected = formula(expected, gradient / 2, count, state)
            given = {"index": 0, "grad": api.array(gradient), "weight": weight}
            check.session.call("Updater.apply", updater, **given)
            check.close(f"the weight after step {count} of {name}", weight, expected)


@scenario("OPT-18")
def langevin_dynamics_add_noise(check: Checker) -> None:
    api = check.api
    updater = api.make("optimizer.get_updater", optimizer=api.make("SGLD.new", learning_rate=0.25))
    weight, gradient = api.array(np.zeros(2000)), api.array(np.full(2000, 8))
    check.session.call("Updater.apply", updater, index=0, grad=gradient, weight=weight)
    check.sampled("SGLD", api.read(weight), (2000,), -1, 0.5)
