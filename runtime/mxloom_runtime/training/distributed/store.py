"""A kvstore without servers: every rank holds all values, and applies the same updates."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core.arrays import Rows
from mxloom_runtime.core.context import HOST
from mxloom_runtime.operators.sparse.values import moved
from mxloom_runtime.training.distributed import agreement, overlap
from mxloom_runtime.training.distributed.agreement import Facts
from mxloom_runtime.training.distributed.exchange import Exchange
from mxloom_runtime.training.distributed.joining import join
from mxloom_runtime.training.kvstore.store import Arrays, Keys, KVStore, Work
from mxloom_runtime.training.optimizer.base import Key
from mxloom_runtime.training.optimizer.repeater import Job, Repeater

_INIT, _PUSH, _BARRIER = map(agreement.call, ("init", "push", "barrier"))
_SUM, _UPDATED = map(agreement.call, ("a sum of gradients", "the end of an update"))
_HOST_UPDATER = Facts({"the updater": ["a host's function"]})


class DistributedStore(KVStore):
    distributed = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._ranks = join()
        self.rank, self.num_workers, self.lock = (
            self._ranks.rank,
            self._ranks.size,
            self._ranks.lock,
        )
        self._number, self._identity = 0, Facts({})
        self._kept: tuple[object, Exchange] | None = None
        self._repeater = Repeater()

    def checking(self) -> AbstractContextManager[None]:
        return self._ranks.checking()

    def barrier(self) -> None:
        with self.lock:
            self._ranks.agree(_BARRIER)

    def total(self, subject: str, counts: Sequence[int]) -> list[int]:
        with self.lock:
            self._ranks.agree(agreement.call(f"counting {subject}, {len(counts)} in all"))
            totals = np.array(counts, np.int64)
            self._ranks.sum(totals, totals)
            return list(map(int, totals))

    def put_all(self, values: Mapping[Key, NDArray]) -> None:
        with self.lock:
            layouts = {key: (a.shape, a.dtype, a.stype) for key, a in values.items()}
            self._ranks.agree(_INIT, self._identity, agreement.arrays(layouts))
            self._identify()
            # Updates run in the order of `init`, so every rank must use rank 0's order.
            keys = sorted(values)
            positions = {key: position for position, key in enumerate(keys)}
            order = np.array([positions[key] for key in values], np.int64)
            self._ranks.broadcast(order)
            super().put_all({keys[at]: self._from_rank_zero(values[keys[at]]) for at in order})
            self._kept = None

    def _identify(self) -> None:
        """Numbers the store, in the first call that all ranks make on it."""
        if not self._number:
            self._number = self._ranks.stores = self._ranks.stores + 1
            self._identity = Facts({"the store": [f"number {self._number}"]})

    def _from_rank_zero(self, array: NDArray) -> NDArray:
        value = moved(array.value(), HOST)
        if not isinstance(value, Rows):
            self._ranks.broadcast(dense := np.array(value, order="C"))
            received = NDArray(dense, HOST)
            return received if array.stype == "default" else received.tostype(array.stype)
        own = slice(None if self.rank == 0 else 0)
        indices = self._ranks.gather(np.array(value.indices[own], np.int64))[0]
        stored = self._ranks.gather(np.array(value.values[own], order="C"))[0]
        return wrap(Rows(indices, stored, value.shape), HOST)

    def push(self, key: Keys, value: Arrays, priority: int = 0) -> None:
        with self.lock:
            with self.checking():
                exchange = Exchange(self._ranks, self._groups(key, value))
            self._agree_to_push(exchange)
            exchange.run()
            sums = exchange.sums()
            if self._function or self.updater:
                self._update(sums)
            else:
                # Copied, so that a small sum does not keep its whole message buffer alive.
                self._values |= {name: total.duplicate() for name, total in sums.items()}

    def jobs(self, work: Iterable[tuple[Key, list[NDArray], list[NDArray]]]) -> list[Job]:
        """Always empty, since every update needs the exchange between ranks first."""
        return []

    def update_weights(
        self, work: Work, ignore_sparse: bool, done: Callable[[Work], None] = lambda _: None
    ) -> None:
        """Exchanges all the gradients together."""
        with self.lock:
            self._agree_to_push(exchange := self._exchange_of(work, in_place=False))
            self._run_step(exchange)
            sums = exchange.sums()
            jobs = super().jobs((key, [sums[key]], list(weights)) for key, _, weights in work)
            if self._repeater.can_repeat(jobs):
                self._repeater.repeat()
            else:
                self._update(sums)
                for key, _, weights in work:
                    self.pull(key, weights, ignore_sparse=ignore_sparse)
                self._repeater.remember(jobs)
            done(work)

    def sum_gradients(self, work: Work) -> None:
        """Does not read or change the stored values."""
        with self.lock:
            exchange = self._exchange_of(work, in_place=True)
            self._ranks.agree(_SUM, self._identity, exchange.facts)
            self._run_step(exchange)

    def _run_step(self, exchange: Exchange) -> None:
        if overlap.is_worthwhile(self._ranks, exchange):
            overlap.overlap_of(self._ranks).run(exchange)
        else:
            exchange.run()

    def _exchange_of(self, work: Work, in_place: bool) -> Exchange:
        if not self._kept or self._kept[0] != (in_place, list(work)):
            with self.checking():
                groups = self._groups([each[0] for each in work], [each[1] for each in work])
                exchange = Exchange(self._ranks, groups, in_place)
            self._kept = (in_place, [(key, g[:], w[:]) for key, g, w in work]), exchange
        return self._kept[1]

    def _agree_to_push(self, exchange: Exchange) -> None:
        facts = [_PUSH, self._identity, exchange.facts]
        if self.updater or self._function:
            facts += [agreement.settings(self.updater.optimizer) if self.updater else _HOST_UPDATER]
        self._ranks.agree(*facts)

    def _apply(self, sums: dict[Key, NDArray]) -> None:
        if not self._calls_host:
            super()._apply(sums)
            return
        # A user's updater may throw on only one rank, and then all must roll back the update.
        with self.checking():
            super()._apply(sums)
        self._ranks.agree(_UPDATED)
