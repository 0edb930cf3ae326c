"""Locks on files. A compiler that outlives a killed holder keeps the lock until it ends."""

from __future__ import annotations

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_this_thread = threading.local()


def held() -> tuple[int, ...]:
    """The descriptors of this thread's locks, for a child process to inherit."""
    return getattr(_this_thread, "descriptors", ())


@contextmanager
def locked(path: Path) -> Iterator[None]:
    earlier = held()
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        _this_thread.descriptors = (*earlier, file.fileno())
        try:
            yield
        finally:
            _this_thread.descriptors = earlier
        # After an interruption, closing the file leaves the lock to the children that still run.
        fcntl.flock(file, fcntl.LOCK_UN)
