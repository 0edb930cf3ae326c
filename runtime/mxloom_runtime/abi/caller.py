"""Who is calling: the host's current scope, and the place in the user's code."""

from __future__ import annotations

import threading


class Scope:
    """The base of a library's caller-local state. Hosts keep it, so it must be immutable."""


class _Caller(threading.local):
    scope: Scope | None = None
    origin: str | None = None


# Set for the extent of each call, which never moves between threads.
current = _Caller()
