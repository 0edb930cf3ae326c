"""The forms in which Python programs call optimizers: with lists, tuples and master copies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from mxloom._support import registration
from mxloom._support.calls import call
from mxloom._support.objects import Object

__all__ = ["OptimizerIdioms", "UpdaterIdioms"]

Class = TypeVar("Class", bound=type)
_STATE_BEFORE_MASTER = ("SGD", "NAG", "LARS")


def _each(index: Any, *others: Any) -> Sequence[tuple[Any, ...]]:
    is_several = isinstance(index, list | tuple)
    return list(zip(index, *others, strict=True)) if is_several else [(index, *others)]


class _RegisteredOptimizers:
    def __get__(self, instance: Any, owner: type) -> dict[str, type]:
        from mxloom import optimizer, registry

        return registry.get_registry(optimizer.Optimizer)


class OptimizerIdioms(Object):
    opt_registry = _RegisteredOptimizers()
    aggregate_num = 0
    """Has no effect, since the runtime batches the updates that it can."""

    @staticmethod
    def register(klass: Class) -> Class:
        """Decorates a class to offer it under its own name."""
        return registration.register("optimizer", klass.__name__, klass)

    def create_state(self, index: Any, weight: Any) -> Any:
        """The initial state of a weight."""
        state = call("Optimizer.create_state", self, index, weight)
        return tuple(state) if isinstance(state, list) else state

    def update(self, index: Any, weight: Any, grad: Any, state: Any) -> None:
        """Changes a weight and its state in place, or a list of each."""
        for arguments in _each(index, weight, grad, state):
            call("Optimizer.update", self, *arguments)

    def count_update(self, index: Any) -> None:
        """Counts one update of a weight, or of each in a list."""
        for (each,) in _each(index):
            call("Optimizer.count_update", self, each)

    _update_count = count_update

    def _get_lrs(self, indices: Sequence[Any]) -> list[float]:
        return list(map(self._get_lr, indices))  # type: ignore[attr-defined]

    def _get_wds(self, indices: Sequence[Any]) -> list[float]:
        return list(map(self._get_wd, indices))  # type: ignore[attr-defined]

    def _has_master(self, weight: Any) -> bool:
        return weight.dtype == np.float16 and call("Optimizer.multi_precision", self)

    def _reordered(self, pair: Sequence[Any]) -> tuple[Any, ...]:
        built_in = next(cls for cls in type(self).__mro__ if "_class_id" in vars(cls))
        return tuple(pair[::-1] if built_in.__name__ in _STATE_BEFORE_MASTER else pair)

    def create_state_multi_precision(self, index: Any, weight: Any) -> Any:
        """The state, which for float16 under `multi_precision` is paired with a float32 copy."""
        if not self._has_master(weight):
            return self.create_state(index, weight)
        master = weight.astype(np.float32)
        return self._reordered((master, self.create_state(index, master)))

    def update_multi_precision(self, index: Any, weight: Any, grad: Any, state: Any) -> None:
        """Like `update`, for what `create_state_multi_precision` made."""
        for key, values, gradient, kept in _each(index, weight, grad, state):
            if self._has_master(values):
                master, inner = self._reordered(kept)
                self.update(key, master, gradient.astype(np.float32), inner)
                master.copyto(values)
            else:
                self.update(key, values, gradient, kept)


class UpdaterIdioms(Object):
    def apply(self, index: Any, grad: Any, weight: Any) -> None:
        """Updates a weight in place, or a list of them."""
        for arguments in _each(index, grad, weight):
            call("Updater.apply", self, *arguments)

    __call__ = apply

    def sync_state_context(self, state: Any, context: Any) -> Any:
        """The state with all its arrays on this context."""
        if isinstance(state, list | tuple):
            kind = tuple if isinstance(state, tuple) else list
            return kind(self.sync_state_context(part, context) for part in state)
        return state.as_in_context(context) if hasattr(state, "as_in_context") else state
