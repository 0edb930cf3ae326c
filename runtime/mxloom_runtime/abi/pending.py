"""The calls that advance an iterator or a context manager."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.wrappers import Pending

_END = object()


class BlockError(Exception):
    """What a context manager sees of an exception in the host's block."""


def _unwrapped(pending: object, method: str) -> Pending:
    if isinstance(pending, Pending) and hasattr(pending.value, method):
        return pending
    raise Failure(f"a {type(pending).__name__} has no {method}", kind="type")


def next_item(iterator: object) -> list[Any]:
    """The next item in a list, which is empty at the end."""
    pending = _unwrapped(iterator, "__next__")
    item = next(pending.value, _END)
    return [] if item is _END else [pending.checked(item)]


def enter(manager: object) -> Any:
    pending = _unwrapped(manager, "__enter__")
    given = pending.value.__enter__()
    try:
        return pending.checked(given)
    except Failure as failure:
        leave(manager, str(failure))
        raise


def leave(manager: object, failure: str | None) -> None:
    """The manager cannot suppress the exception, since its block must have a result."""
    error = None if failure is None else BlockError(failure)
    try:
        _unwrapped(manager, "__exit__").value.__exit__(error and BlockError, error, None)
    except BlockError as raised:
        if raised is not error:
            raise
