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
    """Restores signal handlers: some MPI libraries replace SIGSEGV's, which Julia and .NET need."""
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
    """Calls `handle` at exit, with how the process failed, or None.

    Hosts other than Python never shut the interpreter down, so the handler is registered with the C
    library. In a Python host it is run and unregistered earlier, while the interpreter exists.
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
    # glibc passes the exit status as a second argument. The last one only identifies the entry.
    _LIBC["__cxa_atexit"](handler, None, handler)
    atexit.register(_LIBC["__cxa_finalize"], handler)
