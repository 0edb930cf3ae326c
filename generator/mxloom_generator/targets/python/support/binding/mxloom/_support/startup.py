"""What importing the package does."""

from __future__ import annotations

import logging
import signal
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from mxloom._support import calls


@cache
def start() -> None:
    with _interrupts_deferred():
        calls.open_library()
    calls.call("base.set_log_handler", _log)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """The runtime starts once, and would report Ctrl-C as its failure to start."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            signal.raise_signal(signal.SIGINT)


def _log(level: str, message: str) -> None:
    if level == "warning":
        warnings.warn(message, stacklevel=calls.user_frame()[1] + 1)
    else:
        logging.info("%s", message)
