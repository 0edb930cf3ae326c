"""The current call's context: the host's scope, and the location in the user's code."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mxloom_runtime.abi.exports import Export
    from mxloom_runtime.abi.locks import CallLock


class Scope:
    """The base of a library's task-local state. Hosts hold on to it, so it must be immutable."""

    intercept: Callable[[Export, list[Any]], None] | None = None
    """Sees each call in the scope before it runs, and may raise an error in its place."""


class _Caller(threading.local):
    scope: Scope | None = None
    origin: str | None = None
    lock: CallLock | None = None


# Set for the duration of each call, which never moves between threads.
current = _Caller()
