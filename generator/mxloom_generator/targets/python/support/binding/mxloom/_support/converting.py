"""Applies a conversion inside a container, or to a callback's arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, MappingView, Sequence, Set
from types import GeneratorType
from typing import Any

_SEVERAL: Any = (Sequence, Set, MappingView, GeneratorType, map, filter, zip)


def each(adapter: Callable[[Any], Any], items: Iterable[Any] | None) -> Any:
    return None if items is None else [adapter(item) for item in items]


def one_or_each(adapter: Callable[[Any], Any], items: Any) -> Any:
    """A lone item may itself be iterable, so only a plain collection counts as several."""
    if items is None or (isinstance(items, _SEVERAL) and not isinstance(items, str | bytes)):
        return each(adapter, items)
    return adapter(items)


def each_value(adapter: Callable[[Any], Any], items: Mapping[Any, Any]) -> Any:
    return {key: adapter(item) for key, item in items.items()}


def unless_none(adapter: Callable[[Any], Any], item: Any) -> Any:
    return None if item is None else adapter(item)


def given(function: Any, adapter: Callable[..., list[Any]]) -> Any:
    """A callback whose arguments go through the adapter first."""
    return (lambda *values: function(*adapter(*values))) if callable(function) else function


def if_tuple(adapter: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda item: adapter(item) if type(item) is tuple else item


def each_field(adapters: Iterable[Callable[[Any], Any] | None], items: Iterable[Any]) -> Any:
    pairs = zip(adapters, items, strict=True)
    return tuple(adapter(item) if adapter else item for adapter, item in pairs)


def if_list(adapter: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda item: adapter(item) if type(item) is list else item
