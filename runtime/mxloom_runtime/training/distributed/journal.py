"""A log file through which `mxloom launch` and its ranks share events that MPI does not report.

Each line is a rank, an event and a number. Other launchers have no such file.
"""

from __future__ import annotations

import os
import re
import threading
import time
from contextlib import suppress
from pathlib import Path

_SECONDS_TO_ASSUME_STUCK = 3.0


def note(event: str, number: int = 0) -> None:
    if path := os.environ.get("_MXLOOM_JOURNAL"):
        with suppress(OSError), Path(path).open("a") as journal:
            journal.write(f"{os.environ['_MXLOOM_RANK']} {event} {number}\n")


def first_rank_to_end() -> int | None:
    if path := os.environ.get("_MXLOOM_JOURNAL"):
        with suppress(OSError):
            if found := re.search(r"(\d+) ended ", Path(path).read_text()):
                return int(found[1])
    return None


class Transfers:
    """A watchdog around uninterruptible MPI calls. It has the job ended if one cannot return."""

    def __init__(self) -> None:
        self._current: object | None = None
        if "_MXLOOM_JOURNAL" in os.environ:
            threading.Thread(target=self._watch, name="transfers", daemon=True).start()

    def __enter__(self) -> None:
        self._current = object()

    def __exit__(self, *_: object) -> None:
        self._current = None

    def _watch(self) -> None:
        while True:
            transfer = self._current
            ended = first_rank_to_end() if transfer else None
            time.sleep(_SECONDS_TO_ASSUME_STUCK)
            if ended is not None and transfer is self._current:
                note("needed", ended)
                return note("stuck")
