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


@contextlib.contextmanager
def limited(driver: Callable[[], DriverProcess]) -> Iterator[None]:
    finished, deadline = threading.Event(), time.monotonic() + CHECK_SECONDS

    def watch() -> None:
        while not finished.wait(_POLL_SECONDS):
            # The driver may end at any moment.
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if (process := driver()).running:
                    pages = int(Path(f"/proc/{process.id}/statm").read_bytes().split()[1])
                    if pages * mmap.PAGESIZE > RESIDENT_BYTES or time.monotonic() > deadline:
                        os.killpg(process.id, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
