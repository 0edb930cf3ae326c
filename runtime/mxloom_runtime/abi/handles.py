"""The handle table. It is implemented in the engine, which installs its functions here."""

from __future__ import annotations

from collections.abc import Callable

from mxloom_runtime.abi.failure import Failure

live: Callable[[], list[int]]
storage: dict[int, object] = {}
"""The memory of each result that its host has not released."""
find: Callable[[int], object]
"""The handle's object, or None."""
issue: Callable[[object], int]
"""Returns a new reference to the object's handle."""
own: Callable[[int], object]
"""Converts one reference to a handle into a Python reference to its entry."""
count_of: Callable[[int], int]
drain: Callable[[], None]
"""Applies the releases that hosts have queued, as the start of each call does."""
release: Callable[[int], None]
"""Releases one reference."""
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
    return len(live()) + len(storage)  # noqa: F821
