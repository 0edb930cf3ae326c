"""File locks. Children inherit them, so a compiler whose parent was killed keeps the lock."""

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
        # Skipped on an exception, so that child processes that still run keep the lock.
        fcntl.flock(file, fcntl.LOCK_UN)
