"""The optimizer logic around the update formula: rates, multipliers, counts and saved states."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mxloom_conformance.model.formulas import FORMULAS, State, Step, nag_as_in_mxnet
from mxloom_conformance.model.schedules import Schedule
from mxloom_conformance.model.tensor import Array, Tensor
from mxloom_conformance.model.trace import InconclusiveError, Trace, UnspecifiedError

Key = int | str

_ROUNDING = 2e-6
"""A generous bound on the relative error of a float32 gradient."""
_LARGEST_ROUNDING_EFFECT = 5e-5


@dataclass(frozen=True)
class Recipe:
    """An optimizer's name, settings and schedule."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    schedule: Schedule | None = None

    @property
    def takes_sparse_gradients(self) -> bool:
        if self.name == "adagrad":
            return not self.settings.get("wd")
        return self.name in ("sgd", "adam")


@dataclass(frozen=True)
class SavedStates:
    recipe: Recipe
    lr: float
    states: Mapping[Key, State]
    counts: Mapping[Key, int]
    counts_by_device: Mapping[tuple[int, Key], int]
    """What MXNet's files hold instead of `counts`."""
    states_by_device: Mapping[tuple[int, Key], State]
    """What the file of MXNet's module holds instead of `states`."""


class Optimizer:
    """An optimizer with the states of its updaters. Both are kept by device id and index."""

    def __init__(self, recipe: Recipe, trace: Trace) -> None:
        self.recipe = recipe
        self.formula = FORMULAS[recipe.name]
        self.settings = {**self.formula.defaults, **recipe.settings}
        self.lr: float = self.settings.get("learning_rate", 0.01)
        self.rescale: float = self.settings.get("rescale_grad", 1.0)
        self.states: dict[tuple[int, Key], State] = {}
        self.counts: dict[tuple[int, Key], int] = {}
        self._first_count: int = self.settings.get("begin_num_update", 0)
        self._trace = trace

    @property
    def num_update(self) -> int:
        return max(self.counts.values(), default=self._first_count)

    @property
    def learning_rate(self) -> float:
        if not (schedule := self.recipe.schedule):
            return self.lr
        overwritten = None if self.recipe.name == "ftrl" else self.settings.get("learning_rate")
        return schedule.rate(self.num_update, overwritten)

    def set_learning_rate(self, lr: float) -> None:
        if self.recipe.schedule:
            raise self._trace.refusal("OPT-15", "user_warning")
        self.lr = lr

    def require_any_order(self, updates: Iterable[tuple[int, Key]]) -> None:
        """Skip a step whose result depends on the order of updates, which the rules leave open."""
        seen = {max(self.num_update, self._count(slot) + 1) for slot in updates}
        if self.recipe.schedule and len(seen) > 1:
            raise UnspecifiedError

    def update(
        self,
        slot: tuple[int, Key],
        weight: Array,
        gradient: Tensor,
        *,
        lr_mult: float = 1.0,
        wd_mult: float = 1.0,
        exact_gradient: bool = True,
    ) -> Array:
        self._note_rules(gradient, multiplied=(lr_mult, wd_mult) != (1, 1))
        self.counts[slot] = self._count(slot) + 1
        lr, wd = self.learning_rate * lr_mult, self.settings.get("wd", 0.0) * wd_mult
        step = Step(weight, gradient.values, lr, wd, self.rescale, self.counts[slot], self.settings)
        apply = self.formula.apply
        decays_momentum = self.recipe.name == "nag" and wd and self.settings["momentum"]
        if decays_momentum and not self._trace.fixes("OPT-17"):
            apply = nag_as_in_mxnet
        state = self.states.get(slot, (np.zeros_like(weight),) * self.formula.states)
        new_weight, new_state = apply(step, state)

        # Taking a sign, or dividing by a tiny root, can amplify rounding to a whole step.
        size = np.abs(gradient.values)
        error = _ROUNDING * (size if exact_gradient else max(size.max(), 0.5))
        for sign in (-1, 1):
            nudged = replace(step, gradient=gradient.values + sign * error)
            with np.errstate(invalid="ignore"):
                other, _ = apply(nudged, (state[0] * (1 + sign * _ROUNDING), *state[1:]))
            effect = np.abs(other - new_weight).max()
            if not effect <= _LARGEST_ROUNDING_EFFECT * max(1.0, np.abs(weight).max()):
                raise InconclusiveError

        if gradient.rows is not None and self.settings.get("lazy_update", True):
            listed = np.isin(np.arange(len(weight)), list(gradient.rows))[:, None]
            new_weight = np.where(listed, new_weight, weight)
            new_state = tuple(
                np.where(listed, new, old) for new, old in zip(new_state, state, strict=True)
            )
        self.states[slot] = new_state
        return new_weight

    def leaves(self, gradient: Tensor) -> Tensor:
        """The contents of the gradient array after an update."""
        if self.recipe.name != "adadelta" or self._trace.fixes("OPT-16"):
            return gradient
        return Tensor(self.rescale * gradient.values, gradient.rows)

    def save(self, device: int) -> SavedStates:
        states = {key: state for (at, key), state in self.states.items() if at == device}
        counts = {key: count for (at, key), count in self.counts.items() if at == device}
        if any(counts.get(key) != count for (_, key), count in self.counts.items()):
            raise UnspecifiedError
        return SavedStates(
            self.recipe, self.lr, states, counts, dict(self.counts), dict(self.states)
        )

    def load_states(self, saved: SavedStates, devices: Sequence[int]) -> None:
        """Keep these settings, and take the saved states."""
        self.states = {(at, key): s for at in devices for key, s in saved.states.items()}
        if self._trace.fixes("FMT-9"):
            self.counts = {(at, key): n for at in devices for key, n in saved.counts.items()}

    @classmethod
    def restore(cls, saved: SavedStates, devices: Sequence[int], trace: Trace) -> Optimizer:
        optimizer = cls(saved.recipe, trace)
        optimizer.lr = saved.lr
        optimizer.counts = dict(saved.counts_by_device)
        optimizer.load_states(saved, devices)
        return optimizer

    def _count(self, slot: tuple[int, Key]) -> int:
        return self.counts.get(slot, self._first_count)

    def _note_rules(self, gradient: Tensor, *, multiplied: bool) -> None:
        applies, name = self._trace.applies, self.recipe.name
        applies("OPT-2" if name == "sgd" and self.settings["momentum"] else self.formula.rule)
        if gradient.sparse and name != "adagrad":
            applies("OPT-3")
        if multiplied:
            applies("OPT-11")
        if name == "adam" or self.recipe.schedule:
            applies("OPT-12")
        if self.recipe.schedule:
            applies(self.recipe.schedule.rule, "OPT-15")
        if self.settings.get("clip_gradient") == 0:
            applies("OPT-16")
