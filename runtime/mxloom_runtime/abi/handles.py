"""The objects that hosts hold, by handles that are never reused."""

from __future__ import annotations

import itertools
import os
import threading

from mxloom_runtime.abi.failure import Failure

_numbers = itertools.count(1)
_objects: dict[int, object] = {}
_counts: dict[int, int] = {}
_handles_by_identity: dict[int, int] = {}
_storage: dict[int, object] = {}
_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire,
    after_in_parent=_lock.release,
    after_in_child=_lock._at_fork_reinit,  # type: ignore[attr-defined]
)


def issue(target: object) -> int:
    """The object's handle, with one more count."""
    with _lock:
        handle = _handles_by_identity.get(id(target))
        if handle is None:
            handle = _handles_by_identity[id(target)] = next(_numbers)
            _objects[handle] = target
        _counts[handle] = _counts.get(handle, 0) + 1
        return handle


def keep(memory: object) -> int:
    """A handle that only keeps the memory of a result alive."""
    handle = next(_numbers)
    _storage[handle] = memory
    return handle


def resolve(handle: int) -> object:
    try:
        return _objects[handle]
    except KeyError:
        cause = f"handle {handle} is stale or was never issued" if handle else "a handle is null"
        raise Failure(cause, kind="value") from None


def release(handle: int) -> None:
    """Give back one count. Releasing what is already gone does nothing."""
    if _storage.pop(handle, None) is not None:
        return
    with _lock:
        count = _counts.pop(handle, 0)
        if count > 1:
            _counts[handle] = count - 1
        elif count:
            del _handles_by_identity[id(_objects.pop(handle))]


def live_count() -> int:
    return len(_objects)
