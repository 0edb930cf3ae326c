"""Borrowed buffers: a returned array is the runtime's memory, which the host reads afterwards."""

from __future__ import annotations

import time
import weakref
from _thread import get_ident
from collections.abc import Container
from typing import Any

from mxloom_runtime.abi import handles
from mxloom_runtime.abi.footprints import allocation_of

_MOST_SECONDS = 2.0
"""A binding copies at once, but a C program may keep a result for as long as it likes."""
_SECONDS_BETWEEN_LOOKS = 0.0001


class _Loan(weakref.ref[Any]):
    __slots__ = ("deadline", "memory", "thread")
    __hash__ = object.__hash__
    deadline: float
    memory: int
    thread: int


outstanding: set[_Loan] = set()


def lend(array: Any) -> Any:
    """A view that other threads do not write to while it lives."""
    view = array.view()
    loan = _Loan(view, outstanding.discard)
    loan.memory, loan.thread = id(allocation_of(array)), get_ident()
    loan.deadline = time.monotonic() + _MOST_SECONDS
    outstanding.add(loan)
    return view


def of_other_threads() -> list[_Loan]:
    return [loan for loan in list(outstanding) if loan.thread != get_ident()]


def await_return(written: Container[int]) -> None:
    for loan in of_other_threads():
        while loan.memory in written and loan in outstanding and time.monotonic() < loan.deadline:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
            handles.drain()
        if time.monotonic() >= loan.deadline:
            outstanding.discard(loan)
