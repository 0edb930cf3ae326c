"""Worker processes, which end when the process that started them does."""

from __future__ import annotations

import multiprocessing
import os
import threading
from concurrent.futures import ProcessPoolExecutor


def pool_for(tasks: int) -> ProcessPoolExecutor:
    workers = min(tasks, len(os.sched_getaffinity(0)))
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _watch_parent)


def _watch_parent() -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    # A killed parent cannot shut its pool down, and the worker would wait for tasks for ever.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
