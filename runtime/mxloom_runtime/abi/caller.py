"""The current call's context: the host's scope, and the location in the user's code."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mxloom_runtime.abi.locks import CallLock


class Scope:
    """The base of a library's task-local state. Hosts hold on to it, so it must be immutable."""


class _Caller(threading.local):
    scope: Scope | None = None
    origin: str | None = None
    lock: CallLock | None = None


# Set for the duration of each call, which never moves between threads.
current = _Caller()
