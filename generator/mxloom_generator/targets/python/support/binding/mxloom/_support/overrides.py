"""Calls an override that has optional parameters, in whichever way its signature takes them."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

_BY_POSITION = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def with_options(*required: str, **defaults: Any) -> Callable[..., Any]:
    """An override may leave out an optional parameter, for as long as that has its default."""
    names = (*required, *defaults)

    def run(method: Any, *values: Any) -> Any:
        function = getattr(method, "__func__", method)
        count, accepted = _plan(function, function is not method, names, len(required))
        named = {
            name: value
            for name, value in zip(names[count:], values[count:], strict=True)
            if name in accepted or name not in defaults or not _is_default(value, defaults[name])
        }
        return method(*values[:count], **named)

    return run


def _is_default(value: Any, default: Any) -> bool:
    return type(value) is type(default) and value == default


@functools.lru_cache(maxsize=128)
def _plan(
    function: Any, is_bound: bool, names: tuple[str, ...], required: int
) -> tuple[int, frozenset[str]]:
    """How many arguments go by position, and the names that the function takes."""
    parameters = list(inspect.signature(function).parameters.values())
    kinds = {each.kind for each in parameters}
    slots = [each for each in parameters if each.kind in _BY_POSITION][is_bound:]
    keywords = {each.name for each in parameters if each.kind in _BY_NAME}
    takes_any_name = inspect.Parameter.VAR_KEYWORD in kinds
    if inspect.Parameter.VAR_POSITIONAL in kinds:
        count = max(required, len(slots)) if takes_any_name else len(names)
    else:
        count = min(required, len(slots))
        for slot, name in zip(slots[count:], names[count:], strict=False):
            # One that the override has renamed, and requires, can only go by position.
            if slot.name != name and (slot.name in names or slot.default is not slot.empty):
                break
            count += 1
    return count, frozenset(names if takes_any_name else keywords)
