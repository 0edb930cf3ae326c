"""Closures, objects and exceptions that live in a host language."""

from __future__ import annotations

from collections import deque

from mxloom_runtime.abi import native

# Values die at any moment, also inside the collector, but hosts hear of it only between calls.
_dead: deque[tuple[int, int]] = deque()


class HostValue:
    """One entry in a host's table, which the host keeps until this object dies."""

    __slots__ = ("context", "host")

    def __init__(self, host: int, context: int) -> None:
        self.host = host
        self.context = context

    def __del__(self, dead: deque[tuple[int, int]] = _dead) -> None:
        dead.append((self.host, self.context))


class HostError(Exception):
    """An exception from a callback, on its way out. It is no `Failure`, so nothing rewords it."""

    def __init__(self, message: str, cause: HostValue | None) -> None:
        super().__init__(message)
        self.cause = cause


def forget_dead_values() -> None:
    while _dead:
        try:
            host, context = _dead.popleft()
        except IndexError:
            return
        native.lib.mxl_forget_host(host, context)
