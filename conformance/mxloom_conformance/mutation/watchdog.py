"""Ends a driver in which a mutant loops, allocates without end, or waits for ever."""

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
IDLE_SECONDS = 2.5
"""If neither the driver nor the suite computes for this long, they are taken to be deadlocked."""
RESIDENT_BYTES = 4 << 30
"""Polled, since .NET, GHC and Julia reserve more address space than any useful limit on that."""

_POLL_SECONDS = 0.1
_IDLE_SHARE = 0.1
"""Of a core. A thread that waits may still wake up to look for signals."""


def _threads(process: int) -> Iterator[Path]:
    """Its own and those of its descendants."""
    for thread in Path(f"/proc/{process}/task").iterdir():
        yield thread
        for child in (thread / "children").read_bytes().split():
            yield from _threads(int(child))


def _resident(threads: list[Path]) -> int:
    mains = (each for each in threads if each.name == each.parents[1].name)
    return mmap.PAGESIZE * sum(int((each / "statm").read_bytes().split()[1]) for each in mains)


def _is_asleep(thread: Path) -> bool:
    return (thread / "stat").read_bytes().rpartition(b") ")[2][:1] in b"STZ"


@contextlib.contextmanager
def limited(driver: Callable[[], DriverProcess]) -> Iterator[None]:
    finished, deadline = threading.Event(), time.monotonic() + CHECK_SECONDS
    suite = time.pthread_getcpuclockid(threading.get_ident())

    def watch() -> None:
        asleep: list[bool] = []
        spent = 0.0
        window = round(IDLE_SECONDS / _POLL_SECONDS)
        while not finished.wait(_POLL_SECONDS):
            # The driver may end at any moment.
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if not (process := driver()).running:
                    continue
                threads = list(_threads(process.id))
                before, spent = spent, time.clock_gettime(suite)
                asleep.append(spent == before and all(map(_is_asleep, threads)))
                is_idle = sum(asleep[-window:]) > (1 - _IDLE_SHARE) * window
                if is_idle or time.monotonic() > deadline or _resident(threads) > RESIDENT_BYTES:
                    os.killpg(process.id, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
