"""The objects that hosts hold. The engine keeps the table, and puts its functions here."""

from __future__ import annotations

from collections.abc import Callable

from mxloom_runtime.abi.failure import Failure

objects: dict[int, object] = {}
issue: Callable[[object], int]
"""The object's handle, with one more count."""
release: Callable[[int], None]
"""Gives back one count."""
keep: Callable[[object], int]
"""A handle that only keeps the memory of a result alive."""


def resolve(handle: int) -> object:
    try:
        return objects[handle]
    except KeyError:
        cause = f"handle {handle} is stale or was never issued" if handle else "a handle is null"
        raise Failure(cause, kind="value") from None


def live_count() -> int:
    return len(objects)
