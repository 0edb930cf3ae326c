"""The library's iterators as Python's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self

from mxloom._support.calls import call


class Items:
    """Unlike a generator, it can go on after an error, if the library's iterator can."""

    def __init__(self, adapter: Callable[[Any], Any] | None, iterator: Any) -> None:
        self._adapter, self._iterator = adapter, iterator

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        if self._iterator is not None and (taken := call("host:next_item", self._iterator)):
            return self._adapter(taken[0]) if self._adapter else taken[0]
        self._iterator = None
        raise StopIteration
