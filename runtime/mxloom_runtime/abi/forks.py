"""Leaves a child process a runtime that it can use, whatever the parent's other threads do."""

from __future__ import annotations

import os
import threading
import weakref
from typing import Any

from mxloom_runtime.abi import native

_locks: weakref.WeakSet[Any] = weakref.WeakSet()


def new_lock() -> threading.RLock:
    """A lock that may be held during a callback, which a fork does not wait for."""
    lock = threading.RLock()
    _locks.add(lock)
    return lock


def follow() -> None:
    os.register_at_fork(
        before=native.lib.mxl_close_gate,
        after_in_parent=lambda: native.lib.mxl_open_gate(False),
        after_in_child=_start_child,
    )


def _start_child() -> None:
    native.lib.mxl_open_gate(True)
    for lock in _locks:
        if not lock._is_owned():
            lock._at_fork_reinit()
