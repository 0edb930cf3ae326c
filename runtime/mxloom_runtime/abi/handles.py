"""The objects that hosts hold. The engine keeps the table, and puts its functions here."""

from __future__ import annotations

from collections.abc import Callable

from mxloom_runtime.abi.failure import Failure

live: dict[int, int] = {}
"""The address of each handle's entry."""
find: Callable[[int], object]
"""The handle's object, or None."""
issue: Callable[[object], int]
"""The object's handle, with one more count."""
own: Callable[[int], object]
"""Exchanges one count for a reference to the handle's entry, which counts for as much."""
count_of: Callable[[int], int]
drain: Callable[[], None]
"""Gives back the counts that hosts have released, as the start of each call does."""
release: Callable[[int], None]
"""Gives back one count."""
keep: Callable[[object], int]
"""A handle that only keeps the memory of a result alive."""


def resolve(handle: int) -> object:
    if (target := find(handle)) is None:  # noqa: F821
        cause = f"handle {handle} is stale or was never issued" if handle else "a handle is null"
        raise Failure(cause, kind="value")
    return target


def live_count() -> int:
    from mxloom_runtime.abi import cycles

    cycles.collect()
    return len(live)
