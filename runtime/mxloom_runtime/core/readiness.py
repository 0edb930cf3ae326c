"""Tells a distributed store, during a backward pass, which gradients the pass has written."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from weakref import WeakValueDictionary

from mxloom_runtime.core.arrays import Array

_watched: WeakValueDictionary[int, Array] = WeakValueDictionary()
_listener: Callable[[Array], None] | None = None
generation = 0
"""A pass that was prepared in an earlier generation does not announce all the watched arrays."""


def watch(arrays: Iterable[Array], listener: Callable[[Array], None]) -> None:
    """The listener takes the place of the last one, and also hears of that one's arrays."""
    global _listener, generation
    new = {id(array): array for array in arrays if not is_watched(array)}
    _watched.update(new)
    _listener, generation = listener, generation + bool(new)


def is_watched(array: Array | None) -> bool:
    return id(array) in _watched


def announce(array: Array) -> None:
    assert _listener
    _listener(array)
