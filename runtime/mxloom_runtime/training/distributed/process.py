"""The host's signal handlers and its exit."""

from __future__ import annotations

import atexit
import ctypes
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LIBC = ctypes.CDLL(None)
_SIGACTION_BYTES = 256
_ExitHandler = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int)
_handlers: list[object] = []


@contextmanager
def keeping_signal_handlers() -> Iterator[None]:
    """Some MPI libraries take over SIGSEGV, with which Julia and .NET collect garbage."""
    saved = {number: _action(number) for number in signal.valid_signals()}
    try:
        yield
    finally:
        for number, action in saved.items():
            _LIBC.sigaction(int(number), action, None)


def _action(number: int) -> ctypes.Array[ctypes.c_char]:
    action = ctypes.create_string_buffer(_SIGACTION_BYTES)
    _LIBC.sigaction(int(number), None, action)
    return action


def at_exit(handle: Callable[[str | None], None]) -> None:
    """`handle` is told how the process failed, or None.

    Other hosts never shut Python down, so it is the C library that must call it. A Python host
    has it called, and thereby removed, while there still is an interpreter.
    """
    owner = os.getpid()

    def exiting(_: int | None, status: int) -> None:
        if os.getpid() != owner:
            return
        if escaped := getattr(sys, "last_type", None):
            handle(f"did not catch {escaped.__name__}")
        else:
            handle(f"exited with status {status}" if status else None)

    handler = _ExitHandler(exiting)
    _handlers.append(handler)
    # glibc passes the exit status as a second argument. The last one only names the entry.
    _LIBC["__cxa_atexit"](handler, None, handler)
    atexit.register(_LIBC["__cxa_finalize"], handler)
