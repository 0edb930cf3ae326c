"""Starts a step's sums during the backward pass, as its gradients are written.

A backward pass is not a collective call, and the program may read or change a gradient after it.
So an early sum is a guess, made from a copy. The step uses it if no rank's gradient differs from
that copy, and otherwise sums again.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import numpy as np

from mxloom_runtime.core import readiness
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.training.distributed.exchange import Exchange, Message
from mxloom_runtime.training.distributed.ranks import Ranks

_FEWEST_BYTES = 1 << 20
"""A smaller exchange takes less time than checking the guesses."""
_PAUSE = 64
"""Steps without guesses after a wrong one, since a program that clips does so in every step."""


def is_worthwhile(ranks: Ranks, exchange: Exchange) -> bool:
    """The answer is the same on all ranks."""
    totals = [message.total for message in exchange.messages] if ranks.overlaps else []
    is_large = len(totals) > 1 and sum(total.nbytes for total in totals) >= _FEWEST_BYTES
    return is_large and all(map(ranks.can_start_sum, totals))


class _Bucket:
    def __init__(self, message: Message) -> None:
        self.message, self._sent = message, np.empty_like(message.total)
        self._received = np.empty_like(message.total) if message.packs_in_total else message.total
        self.awaited: set[int] = set()
        """The gradients that have not been written since the last step."""

    def start(self, ranks: Ranks) -> None:
        np.copyto(self._sent, self.message.pack())
        ranks.start_sum(self._sent, self._received)

    def has_changed(self) -> bool:
        bits = f"u{self._sent.itemsize}"
        return not np.array_equal(self.message.pack().view(bits), self._sent.view(bits))

    def deliver(self) -> None:
        self.message.before_write()
        if self._received is not self.message.total:
            np.copyto(self.message.total, self._received)
        self.message.unpack()


class Overlap:
    """A job has one, for its latest exchange. Every rank starts the buckets in the same order."""

    def __init__(self, ranks: Ranks) -> None:
        self._ranks = ranks
        self._exchange: Exchange | None = None
        self._buckets: list[_Bucket] = []
        self._by_gradient: dict[int, _Bucket] = {}
        self._written: list[_Bucket] = []
        self._started = self._paused = 0
        ranks.before_end = lambda: self._settle(keeps=False)

    def _hear(self, gradient: Array) -> None:
        if self._ranks.has_left() or not self._ranks.lock.acquire(blocking=False):
            return
        try:
            if (bucket := self._by_gradient.get(id(gradient))) and id(gradient) in bucket.awaited:
                bucket.awaited.remove(id(gradient))
                self._written += [] if bucket.awaited else [bucket]
            while not self._paused and self._next_is_written():
                self._start_up_to(self._started + 1)
            self._ranks.advance_sums()
        finally:
            self._ranks.lock.release()

    def _next_is_written(self) -> bool:
        return self._started < len(self._buckets) and not self._buckets[self._started].awaited

    def _start_up_to(self, count: int) -> None:
        while self._started < count:
            self._buckets[self._started].start(self._ranks)
            self._started += 1

    def _settle(self, keeps: bool) -> tuple[Sequence[_Bucket], Sequence[_Bucket]] | None:
        """The buckets with wrong guesses, and all in the order in which rank 0 wrote them.

        It is None, with no sum left running, unless every rank `keeps` its exchange.
        """
        buckets = self._buckets
        votes = np.zeros((4, len(buckets) + 1), np.int64)
        leaves, started, changed, places = votes
        leaves[0], started[: self._started] = not keeps, 1
        changed[: self._started] = [keeps and b.has_changed() for b in buckets[: self._started]]
        if self._ranks.rank == 0:
            written = {bucket: at for at, bucket in enumerate(self._written)}
            places[:-1] = [written.get(bucket, len(buckets)) for bucket in buckets]
        self._ranks.sum(votes, votes)
        if leaves[0]:
            self._start_up_to(int(np.count_nonzero(started)))
            self._ranks.finish_sums()
            return None
        wrong = [bucket for bucket, count in zip(buckets, changed, strict=False) if count]
        return wrong, [buckets[at] for at in np.argsort(places[:-1], kind="stable")]

    def run(self, exchange: Exchange) -> None:
        """Does what `exchange.run` does, with the help of the sums that have been started."""
        if settled := self._settle(keeps=exchange is self._exchange):
            # Only now, so that two trainers that take turns do not guess in vain.
            gradients = (each for message in exchange.messages for each in message.gradients())
            readiness.watch((each for each in gradients if type(each) is np.ndarray), self._hear)
            wrong, order = settled
            self._paused = _PAUSE if wrong else max(self._paused - 1, 0)
        else:
            wrong, order = (), self._adopt(exchange)
        self._start_up_to(len(self._buckets))
        self._ranks.finish_sums()
        for bucket in wrong:
            bucket.start(self._ranks)
        self._ranks.finish_sums()
        self._buckets, self._written, self._started = list(order), [], 0
        for bucket in order:
            bucket.deliver()
            bucket.awaited = set(map(id, bucket.message.gradients()))
        exchange.sum_sparse()

    def _adopt(self, exchange: Exchange) -> list[_Bucket]:
        self._exchange, self._started, self._paused = exchange, 0, 1
        self._buckets = list(map(_Bucket, exchange.messages))
        self._by_gradient = {id(g): b for b in self._buckets for g in b.message.gradients()}
        return self._buckets


overlap_of = cache(Overlap)
