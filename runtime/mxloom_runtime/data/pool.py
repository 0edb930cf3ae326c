"""The threads that read batches ahead."""

from __future__ import annotations

import atexit
import math
import os
import threading
import time
import weakref
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import numpy as np

from mxloom_runtime.abi import locks, services
from mxloom_runtime.core.errors import MXNetError

_Job = tuple[Future[Any], Callable[[], Any]]
_SECONDS_BETWEEN_POLLS = 0.05
_SECONDS_AT_EXIT = 2

_running: set[Future[Any]] = set()
_exiting = threading.Event()
os.register_at_fork(after_in_child=_running.clear)


class Pool:
    """A thread pool that stops when it is collected.

    Unlike with `ThreadPoolExecutor`, a stuck thread cannot block the process's exit.
    """

    def __init__(self, count: int) -> None:
        self._process = os.getpid()
        self._jobs: SimpleQueue[_Job | weakref.ref[Pool]] = SimpleQueue()
        # A finalizer written in Python would swallow a KeyboardInterrupt raised inside it.
        pool = weakref.ref(self, self._jobs.put)
        for _ in range(count):
            threading.Thread(
                target=_work, args=[self._jobs, pool], name="loader", daemon=True
            ).start()

    @property
    def has_threads(self) -> bool:
        """A forked child has none of its parent's threads."""
        return self._process == os.getpid()

    def submit(self, job: Callable[[], Any]) -> Future[Any]:
        self._jobs.put((future := Future[Any](), job))
        return future


def _work(jobs: SimpleQueue[_Job | weakref.ref[Pool]], pool: weakref.ref[Pool]) -> None:
    while isinstance(taken := jobs.get(), tuple):
        future, job = taken
        _running.add(future)
        try:
            if pool() and not _exiting.is_set():
                with np.errstate(all="ignore"):
                    future.set_result(job())
            else:
                future.set_exception(MXNetError("the threads that read ahead have stopped"))
        except BaseException as error:
            future.set_exception(error)
        _running.discard(future)
        del taken, future, job  # An idle thread must not keep a batch or its iterator alive.
    jobs.put(pool)  # Passes the stop signal on to the next worker.


@atexit.register
def _finish_running_jobs() -> None:
    """Python ends a daemon thread by unwinding it, which aborts the process inside OpenCV."""
    _exiting.set()
    wait(_running.copy(), _SECONDS_AT_EXIT)


def wait_for(job: Future[Any], timeout: float = math.inf) -> None:
    deadline = time.monotonic() + timeout
    with locks.InCallback(()):  # The workers' callbacks may need this call's locks.
        while not job.done():
            if (left := deadline - time.monotonic()) <= 0:
                raise MXNetError(
                    f"the loader's workers gave no batch within {timeout:g} seconds; "
                    "if the dataset is that slow, raise timeout"
                )
            services.poll()
            with suppress(TimeoutError):
                job.exception(min(left, _SECONDS_BETWEEN_POLLS))
