"""One pass over a dataset, with optional prefetching by worker threads."""

from __future__ import annotations

import os
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any

import numpy as np

from mxloom_runtime.abi import locks, services
from mxloom_runtime.core import random, scope
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.data.batch import DataIter

Load = Callable[[Sequence[int]], Any]
_Job = tuple[Future[Any], Callable[[], Any]]
_SECONDS_BETWEEN_POLLS = 0.05


@dataclass(frozen=True)
class Workers:
    count: int
    prefetch: int
    timeout: float


class Epoch(DataIter):
    """Reads each batch in the caller's thread, when it is taken."""

    def __init__(self, plan: Sequence[Sequence[int]], load: Load) -> None:
        super().__init__(0)
        self.waiting, self._load = deque(plan), load

    def take(self) -> Any:
        """The next batch. If loading it fails, the next call tries the same batch again."""
        batch = self._load(self.waiting[0])
        self.waiting.popleft()
        return batch


class PrefetchedEpoch(Epoch):
    def __init__(self, plan: Sequence[Sequence[int]], load: Load, workers: Workers) -> None:
        super().__init__(plan, load)
        self._workers, self._seeds = workers, random.worker_seeds()
        self._scope = scope.changed(recording=False)
        self._pool: _Pool | None = None

    def take(self) -> Any:
        # A forked child has none of its parent's threads.
        if not self._pool or self._pool.process != os.getpid():
            self._pool = _Pool(min(self._workers.count, len(self.waiting)))
        pool = self._pool
        self._order(pool, max(self._workers.prefetch, 1))
        with locks.InCallback(()):  # The workers' callbacks may need this call's locks.
            self._wait_for(pool.ordered[0])
        if pool.ordered[0].exception():
            self._pool = None
        batch = pool.ordered.popleft().result()
        self.waiting.popleft()
        self._order(pool, self._workers.prefetch)
        if not self.waiting:
            self._pool = None
        return batch

    def _order(self, pool: _Pool, count: int) -> None:
        for position in range(len(pool.ordered), min(count, len(self.waiting))):
            # Each batch has its own generator, so its draws do not depend on the threads' timing.
            key = (*self._seeds.spawn_key, len(self.waiting) - position)
            seeds = np.random.SeedSequence(self._seeds.entropy, spawn_key=key)
            pool.submit(partial(_read, self._load, self.waiting[position], self._scope, seeds))

    def _wait_for(self, batch: Future[Any]) -> None:
        deadline = time.monotonic() + self._workers.timeout
        while not batch.done():
            if (left := deadline - time.monotonic()) <= 0:
                raise MXNetError(
                    f"the loader's workers gave no batch within {self._workers.timeout:g} seconds; "
                    "if the dataset is that slow, raise timeout"
                )
            services.poll()
            with suppress(TimeoutError):
                batch.exception(min(left, _SECONDS_BETWEEN_POLLS))


def _read(
    load: Load, indices: Sequence[int], around: scope.Scope, seeds: np.random.SeedSequence
) -> Any:
    with scope.entered(around), random.drawing_from(seeds), np.errstate(all="ignore"):
        return load(indices)


class _Pool:
    """A thread pool that stops when it is collected.

    Unlike with `ThreadPoolExecutor`, a stuck thread cannot block the process's exit.
    """

    def __init__(self, count: int) -> None:
        self.process = os.getpid()
        self.ordered: deque[Future[Any]] = deque()
        self._jobs: SimpleQueue[_Job | weakref.ref[_Pool]] = SimpleQueue()
        # A finalizer written in Python would swallow a KeyboardInterrupt raised inside it.
        pool = weakref.ref(self, self._jobs.put)
        for _ in range(count):
            threading.Thread(
                target=_work, args=[self._jobs, pool], name="loader", daemon=True
            ).start()

    def submit(self, job: Callable[[], Any]) -> None:
        self.ordered.append(future := Future[Any]())
        self._jobs.put((future, job))


def _work(jobs: SimpleQueue[_Job | weakref.ref[_Pool]], pool: weakref.ref[_Pool]) -> None:
    while isinstance(taken := jobs.get(), tuple):
        future, job = taken
        if pool():
            try:
                future.set_result(job())
            except BaseException as error:
                future.set_exception(error)
    jobs.put(pool)  # Passes the stop signal on to the next worker.
