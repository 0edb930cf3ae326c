"""Closures, objects and exceptions that live in a host language."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

from mxloom_runtime.abi import native
from mxloom_runtime.abi.failure import Failure

# Values may be freed at any moment, even during GC, but hosts are told only between calls.
dead: deque[tuple[int, int]] = deque()


class PythonHost(Protocol):
    """A binding in this interpreter. It is called without C in between, so no exception is lost."""

    host_id: int
    own: Callable[[int], object]
    find: Callable[[int], object]
    direct_caller: Callable[..., Any]
    lent: dict[int, Any]
    """The values that are being passed to the runtime, by context."""
    invoke: Callable[[Any, int, int, int, int], None]


python_hosts: dict[int, PythonHost] = {}


class HostValue:
    __slots__ = ("context", "host")

    def __init__(self, host: int, context: int) -> None:
        self.host = host
        self.context = context

    def invoke(self, scope: int, values: int, count: int, ticket: int) -> bool:
        """Returns whether the host exists. `scope` and `values` are addresses."""
        raise NotImplementedError


class ForeignValue(HostValue):
    """One entry in a host's table, which the host keeps until this object dies."""

    __slots__ = ()

    def __del__(self, dead: deque[tuple[int, int]] = dead) -> None:
        dead.append((self.host, self.context))

    def invoke(self, scope: int, values: int, count: int, ticket: int) -> bool:
        pointers = [native.ffi.cast("mxl_value *", address) for address in (scope, values)]
        return bool(native.lib.mxl_invoke_host(self.host, self.context, *pointers, count, ticket))


class PythonValue(HostValue):
    """Holds the value itself, so that the collector sees a cycle through it."""

    __slots__ = ("value",)

    def __init__(self, host: int, value: Any) -> None:
        super().__init__(host, id(value))
        self.value = value

    def invoke(self, scope: int, values: int, count: int, ticket: int) -> bool:
        invoke = python_hosts[self.host].invoke
        native.call_while_idle(invoke, self.value, scope, values, count, ticket)
        return True


def take_over(host: int, context: int) -> HostValue:
    if host not in python_hosts:
        return ForeignValue(host, context)
    try:
        return PythonValue(host, python_hosts[host].lent.pop(context))
    except KeyError:
        raise Failure(f"host {host} has lent no value {context}", kind="value") from None


class HostError(Exception):
    """An exception that propagates from a callback.

    It is not a `Failure`, so it is not reworded.
    """

    def __init__(self, message: str, cause: HostValue | None) -> None:
        super().__init__(message)
        self.cause = cause


def forget_dead_values() -> None:
    while dead:
        try:
            host, context = dead.popleft()
        except IndexError:
            return
        native.lib.mxl_forget_host(host, context)
