"""Borrowed buffers: a returned array is the runtime's memory, which the host reads afterwards."""

from __future__ import annotations

import time
import weakref
from _thread import get_ident
from collections.abc import Container
from typing import Any

from mxloom_runtime.abi import handles
from mxloom_runtime.abi.access_sets import allocation_of

_MOST_SECONDS = 2.0
"""A binding copies at once, but a C program may keep a result for as long as it likes."""
_SECONDS_BETWEEN_CHECKS = 0.0001


class _BorrowedBuffer(weakref.ref[Any]):
    __slots__ = ("deadline", "memory", "thread")
    __hash__ = object.__hash__
    deadline: float
    memory: int
    thread: int


outstanding: set[_BorrowedBuffer] = set()


def lend(array: Any) -> Any:
    """A view that other threads do not write to while it lives."""
    view = array.view()
    buffer = _BorrowedBuffer(view, outstanding.discard)
    buffer.memory, buffer.thread = id(allocation_of(array)), get_ident()
    buffer.deadline = time.monotonic() + _MOST_SECONDS
    outstanding.add(buffer)
    return view


def of_other_threads() -> list[_BorrowedBuffer]:
    return [buffer for buffer in list(outstanding) if buffer.thread != get_ident()]


def await_return(written: Container[int]) -> None:
    for buffer in of_other_threads():
        while (
            buffer.memory in written
            and buffer in outstanding
            and time.monotonic() < buffer.deadline
        ):
            time.sleep(_SECONDS_BETWEEN_CHECKS)
            handles.drain()
        if time.monotonic() >= buffer.deadline:
            outstanding.discard(buffer)
