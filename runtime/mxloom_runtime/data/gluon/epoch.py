"""One pass over a dataset, with optional prefetching by worker threads."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mxloom_runtime.core import random, scope
from mxloom_runtime.data.batch import DataIter
from mxloom_runtime.data.pool import Pool, wait_for

Load = Callable[[Sequence[int]], Any]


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
        self._pool: Pool | None = None
        self._ordered: deque[Future[Any]] = deque()

    def take(self) -> Any:
        if not self._pool or not self._pool.has_threads:
            self._pool = Pool(min(self._workers.count, len(self.waiting)))
            self._ordered.clear()
        pool = self._pool
        self._order(pool, max(self._workers.prefetch, 1))
        wait_for(self._ordered[0], self._workers.timeout)
        if self._ordered[0].exception():
            self._pool = None
        batch = self._ordered.popleft().result()
        self.waiting.popleft()
        self._order(pool, self._workers.prefetch)
        if not self.waiting:
            self._pool = None
        return batch

    def _order(self, pool: Pool, count: int) -> None:
        for position in range(len(self._ordered), min(count, len(self.waiting))):
            self._ordered.append(pool.submit(self.job(position)))

    def job(self, position: int) -> Callable[[], Any]:
        """Each batch has its own generator, so its draws do not depend on the workers' timing."""
        key = (*self._seeds.spawn_key, len(self.waiting) - position)
        seeds = np.random.SeedSequence(self._seeds.entropy, spawn_key=key)
        return partial(_read, self._load, self.waiting[position], self._scope, seeds)


def _read(
    load: Load, indices: Sequence[int], around: scope.Scope, seeds: np.random.SeedSequence
) -> Any:
    with scope.entered(around), random.drawing_from(seeds):
        return load(indices)
