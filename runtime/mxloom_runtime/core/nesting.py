"""Values inside lists and tuples of any depth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any


def flattened(nested: Any, kind: type = object) -> list[Any]:
    """The items of the given type, from left to right."""
    if isinstance(nested, list | tuple):
        return [leaf for item in nested for leaf in flattened(item, kind)]
    return [nested] if isinstance(nested, kind) else []


def mapped(nested: Any, kind: type, function: Callable[[Any], Any]) -> Any:
    """The same structure, with a function applied to the items of the given type."""
    if isinstance(nested, list | tuple):
        return type(nested)(mapped(item, kind, function) for item in nested)
    return function(nested) if isinstance(nested, kind) else nested


def as_list(result: Any) -> list[Any]:
    return list(result) if isinstance(result, list | tuple) else [result]


def bare_if_single(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else results
