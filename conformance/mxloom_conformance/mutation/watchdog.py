"""Ends a driver in which a mutant loops through callbacks, or allocates without end."""

from __future__ import annotations

import contextlib
import mmap
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from mxloom_conformance.protocol.process import DriverProcess

CHECK_SECONDS = 120
RESIDENT_BYTES = 4 << 30
"""Polled, since .NET, GHC and Julia reserve more address space than any useful limit on that."""

_POLL_SECONDS = 0.2


def _resident(process: int) -> int:
    """The bytes that it and its descendants hold."""
    pages = int(Path(f"/proc/{process}/statm").read_bytes().split()[1])
    children = Path(f"/proc/{process}/task/{process}/children").read_bytes().split()
    return pages * mmap.PAGESIZE + sum(_resident(int(child)) for child in children)


@contextlib.contextmanager
def limited(driver: Callable[[], DriverProcess]) -> Iterator[None]:
    finished, deadline = threading.Event(), time.monotonic() + CHECK_SECONDS

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            # The driver may end at any moment.
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                process, is_late = driver(), time.monotonic() > deadline
                if process.running and (is_late or _resident(process.id) > RESIDENT_BYTES):
                    os.killpg(process.id, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
