"""A job of several ranks, through mpi4py."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from mxloom_runtime.abi import services
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.training.distributed import agreement, journal
from mxloom_runtime.training.distributed.agreement import Facts
from mxloom_runtime.training.distributed.messages import Handler, Messages
from mxloom_runtime.training.distributed.ranks import Ranks

_MOST_ELEMENTS = 1 << 27
"""Before MPI 4, a count has 32 bits."""
_SPINNING_SECONDS = 0.0005
"""Spin this long before sleeping, since on a busy machine yielding costs a whole time slice."""
_YIELDING_SECONDS = 0.005
_LONGEST_NAP = 0.005
_SECONDS_BETWEEN_LOOKS_AT_JOURNAL = 1.0
"""Also how long the last messages of a rank that has ended may take to arrive."""


class MpiRanks(Ranks):
    def __init__(self, mpi: Any) -> None:
        super().__init__()
        self._mpi = mpi
        # A duplicate communicator, so that these messages never mix with the program's own.
        self._world = mpi.COMM_WORLD.Dup()
        self.rank, self.size = self._world.Get_rank(), self._world.Get_size()
        self._extremes = memoryview(bytearray(16)).cast("q")
        self.interrupted = False
        self.lost: int | None = None
        """A rank that exited without leaving the job, such as through `_exit`."""
        self._has_blamed = False
        self._transfer = journal.Transfers()
        self._messages: Messages | None = None
        own = services.getenv("MXLOOM_OVERLAP"), mpi.Get_processor_name()
        self.overlaps = _overlaps(self._world.allgather(own))
        self._early = self._world.Dup() if self.overlaps else None
        self._started: list[Any] = []

    def _require_job(self) -> None:
        if self.lost is not None:
            raise agreement.ended(self.lost)
        if self.interrupted:
            raise MXNetError(f"rank {self.rank} was interrupted while it waited, and left the job")

    def _wait_for(self, is_done: Callable[[], object], needs_all: bool = True) -> None:
        self.interrupted = True
        self.lost = _wait(is_done)
        self.interrupted = False
        if self.lost is not None:
            if needs_all:
                journal.note("needed", self.lost)
            raise agreement.ended(self.lost)

    def agree(self, *facts: Facts) -> None:
        self._require_job()
        digest, extremes, mpi = sum([each.digest for each in facts]), self._extremes, self._mpi
        extremes[0], extremes[1] = digest, -digest
        request = self._world.Iallreduce(mpi.IN_PLACE, extremes, mpi.MAX)
        self._wait_for(request.Test, needs_all=facts[0] is not agreement.ENDING)
        if extremes[0] != -extremes[1]:
            own = {subject: parts for each in facts for subject, parts in each.by_subject.items()}
            texts = self.gather(np.frombuffer(json.dumps(own).encode(), np.uint8))
            by_rank = [json.loads(text.tobytes()) for text in texts]
            journal.note(*agreement.culprit(by_rank, self.rank))
            self._has_blamed = True
            raise agreement.disagreement(by_rank)
        if self._has_blamed:
            journal.note("blames", self.rank)
            self._has_blamed = False

    def sum(self, source: Array, total: Array) -> None:
        if total.size <= _MOST_ELEMENTS:
            with self._transfer:
                self._world.Allreduce(self._mpi.IN_PLACE if source is total else source, total)
            return
        np.copyto(total, source)
        for piece in _pieces(total):
            self.sum(piece, piece)

    def has_left(self) -> bool:
        """A program that started MPI itself may finalize it, and go on alone."""
        return bool(self._mpi.Is_finalized())

    def can_start_sum(self, total: Array) -> bool:
        return total.size <= _MOST_ELEMENTS

    def start_sum(self, source: Array, total: Array) -> None:
        assert self._early
        self._started.append(self._early.Iallreduce(source, total))

    def advance_sums(self) -> None:
        if self._mpi.Request.Testall(self._started):
            self._started.clear()

    def finish_sums(self) -> None:
        with self._transfer:
            self._mpi.Request.Waitall(self._started)
        self._started.clear()

    def broadcast(self, array: Array) -> None:
        for piece in _pieces(_bytes(array)):
            with self._transfer:
                self._world.Bcast(piece)

    def gather(self, array: Array) -> list[Array]:
        with self._transfer:
            return self._gather(array)

    def _gather(self, array: Array) -> list[Array]:
        lengths = np.empty(self.size, np.int64)
        self._world.Allgather(np.array([len(array)], np.int64), lengths)
        joined = np.empty((lengths.sum(), *array.shape[1:]), array.dtype)
        parts = np.split(joined, lengths.cumsum()[:-1])
        if joined.nbytes > _MOST_ELEMENTS:
            np.copyto(parts[self.rank], array)
            for root, part in enumerate(parts):
                for piece in _pieces(_bytes(part)):
                    self._world.Bcast(piece, root)
        elif joined.size:
            self._world.Allgatherv(_bytes(array), [_bytes(joined), [p.nbytes for p in parts]])
        return parts

    def serve(self, make_handler: Callable[[], Handler]) -> None:
        with self.lock:
            if not self._messages:
                self._messages = Messages(self._mpi, self._world, self._wait_for)
                if self.rank == 0:
                    super().serve(make_handler)
                    self._messages.serve(super().ask)

    def ask(self, request: object) -> Any:
        if self.rank == 0:
            return super().ask(request)
        assert self._messages
        with self.lock:
            self._require_job()
            return self._messages.ask(request)

    def leave(self) -> None:
        """Answers the other ranks' collective calls with an error, until they end too."""
        while not self.interrupted and self.lost is None:
            with suppress(MXNetError):
                self.agree(agreement.ENDING)
                if self.before_end:
                    self.before_end()
                break
        if self._messages and self.lost is None:
            self._messages.stop()


def _overlaps(by_rank: Sequence[tuple[str, str]]) -> bool:
    """On one machine a sum is all work for the processor, so that nothing can hide it."""
    wish, machines = by_rank[0][0], {machine for _, machine in by_rank}
    return len(by_rank) > 1 and (wish != "0" if wish else len(machines) > 1)


def _bytes(array: Array) -> Array:
    return array.reshape(-1).view(np.uint8)


def _pieces(array: Array) -> Iterator[Array]:
    flat = array.reshape(-1)
    return (flat[start : start + _MOST_ELEMENTS] for start in range(0, flat.size, _MOST_ELEMENTS))


def _wait(is_done: Callable[[], object]) -> int | None:
    """Polls for an event. If a rank has exited without taking part, returns that rank.

    MPI's own wait would spin on a core that a slower rank may need, and ignore Ctrl-C.
    """
    start, next_look, ended = time.monotonic(), _SECONDS_BETWEEN_LOOKS_AT_JOURNAL, None
    while not is_done():
        if (waited := time.monotonic() - start) > next_look:
            if ended is not None:
                return ended
            next_look = waited + _SECONDS_BETWEEN_LOOKS_AT_JOURNAL
            ended = journal.first_rank_to_end()
        elif waited > _YIELDING_SECONDS:
            time.sleep(min(waited / 50, _LONGEST_NAP))
        elif waited > _SPINNING_SECONDS:
            os.sched_yield()
    return None
