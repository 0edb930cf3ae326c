"""Scopes and decorators for NumPy mode. `import mxloom` loads this, so it imports little."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

from mxloom._support.calls import Scope, call

__all__ = ["is_np_array", "np_array", "use_np", "use_np_array", "use_np_shape"]

_Target = TypeVar("_Target", bound=Callable[..., Any])


class _NumpyArrayScope(Scope):
    def __init__(self, is_np_array: bool) -> None:
        super().__init__("numpy.np_array", is_np_array)
        self._is_np_array = is_np_array


def np_array(active: bool = True) -> Scope:
    """Makes parameters, batches and images arrays of NumPy mode for a block of code."""
    return _NumpyArrayScope(active)


def is_np_array() -> bool:
    """Whether parameters, batches and images are arrays of NumPy mode."""
    return call("numpy.is_np_array")


def use_np_shape(func: _Target) -> _Target:
    """Runs a function, or every method of a class, under NumPy's shapes."""
    return _within(func, ("np_shape",))


def use_np_array(func: _Target) -> _Target:
    """Runs a function, or every method of a class, under `np_array`."""
    return _within(func, ("numpy.np_array",))


def use_np(func: _Target) -> _Target:
    """Runs a function, or every method of a class, in NumPy mode."""
    return _within(func, ("np_shape", "numpy.np_array"))


def _within(target: Any, scopes: tuple[str, ...]) -> Any:
    if inspect.isclass(target):
        for name in dir(target):
            member = inspect.getattr_static(target, name)
            is_entry = name in vars(target) or name[0] != "_" or name in ("__init__", "__call__")
            if is_entry and inspect.isfunction(member):
                setattr(target, name, _within(member, scopes))
        return target
    if not callable(target):
        raise TypeError(f"only a class or a function can be decorated, not {target!r:.60}")

    @functools.wraps(target)
    def scoped(*args: Any, **kwargs: Any) -> Any:
        with ExitStack() as stack:
            for key in scopes:
                stack.enter_context(Scope(key, True))
            return target(*args, **kwargs)

    return scoped
