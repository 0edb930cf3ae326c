"""Values inside lists and tuples of any depth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

_NESTS = (list, tuple)


def flattened(nested: Any, kind: type = object) -> list[Any]:
    """The items of the given type, from left to right."""
    found = []
    for item in nested if isinstance(nested, _NESTS) else (nested,):
        if isinstance(item, _NESTS):
            found += flattened(item, kind)
        elif isinstance(item, kind):
            found.append(item)
    return found


def mapped(nested: Any, kind: type, function: Callable[[Any], Any]) -> Any:
    """The same structure, with a function applied to the items of the given type."""
    if isinstance(nested, _NESTS):
        return type(nested)(mapped(item, kind, function) for item in nested)
    return function(nested) if isinstance(nested, kind) else nested


def as_list(result: Any) -> list[Any]:
    return list(result) if isinstance(result, _NESTS) else [result]


def bare_if_single(results: Sequence[Any]) -> Any:
    return results[0] if len(results) == 1 else results
