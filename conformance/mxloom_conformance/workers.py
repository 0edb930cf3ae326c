"""Worker processes, which end when the process that started them does."""

from __future__ import annotations

import gc
import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor

_COSTS = {"python": 4, "julia": 3, "perl": 2, "haskell": 1}


def slowest_first(language: str) -> int:
    """A key to sort by, so that the cores end together."""
    return -_COSTS.get(language, 0)


def pool_for(tasks: int) -> ProcessPoolExecutor:
    # The extra worker uses the time in which the others wait, and evens out their ends.
    workers = min(tasks, len(os.sched_getaffinity(0)) + 1)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    # The spec and the recordings make each collection slow, and checks leave few cycles.
    gc.set_threshold(50_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    # A killed parent cannot shut its pool down, and the worker would wait for tasks for ever.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
