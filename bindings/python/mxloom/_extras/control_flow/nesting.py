"""The nested lists that the functions of a loop take and return."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mxloom._api.errors import InvalidValueError, PreconditionError


def leaves(nested: Any, kind: type[Any], what: str) -> list[Any]:
    """None stands for an empty list, and a symbol with several outputs for a list of them."""
    if nested is None or isinstance(nested, list | tuple):
        return [leaf for each in nested or () for leaf in leaves(each, kind, what)]
    if not isinstance(nested, kind):
        given = type(nested).__name__
        raise PreconditionError(f"{what} must be {kind.__name__}s or lists of them, not {given}")
    return list(nested) if _is_group(nested) else [nested]


def _is_group(value: Any) -> bool:
    return getattr(value, "num_outputs", 1) > 1


def arranged(like: Any, values: Iterator[Any]) -> Any:
    """The next values, nested as `like` is."""
    if like is None or isinstance(like, list | tuple) or _is_group(like):
        return [arranged(each, values) for each in (() if like is None else like)]
    return next(values)


def as_arguments(loop_vars: Any) -> list[Any]:
    return list(loop_vars) if isinstance(loop_vars, list | tuple) else [loop_vars]


def require_limits(states: list[Any], max_iterations: int | None) -> int:
    if max_iterations is None:
        raise InvalidValueError("while_loop needs max_iterations")
    if not states:
        raise InvalidValueError("while_loop needs at least one loop variable")
    return int(max_iterations)


def require_as_many(new: list[Any], old: list[Any]) -> list[Any]:
    if len(new) != len(old):
        raise InvalidValueError(f"the body was given {len(old)} states, but returned {len(new)}")
    return new
