"""The collective operations that a store needs, implemented for a job of one rank."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.training.distributed import agreement
from mxloom_runtime.training.distributed.agreement import Facts


class Ranks:
    """Every rank makes the same calls, under `lock`, and `agree` comes before any that moves data.

    Arrays must be contiguous.
    """

    rank = 0
    size = 1
    overlaps = False
    """Whether sums may start during a backward pass."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._handler: Callable[[Any], Any] | None = None
        self.before_end: Callable[[], object] | None = None
        """A collective call that is made once all ranks have ended."""
        self.stores = 0
        """The number of stores with keys.

        Creating a store is local, but filling it is collective.
        """

    def agree(self, *facts: Facts) -> None:
        """Waits for all ranks, and raises on all unless they pass the same facts."""

    def sum(self, source: Array, total: Array) -> None:
        """An all-reduce. The input and the output may be the same array."""
        np.copyto(total, source)

    def has_left(self) -> bool:
        return False

    def can_start_sum(self, total: Array) -> bool:
        return True

    def start_sum(self, source: Array, total: Array) -> None:
        """A sum that waits for no rank, and needs no `agree`. These have an order of their own."""
        np.copyto(total, source)

    def advance_sums(self) -> None:
        """Lets the started sums make progress."""

    def finish_sums(self) -> None:
        """Every rank must have started them, or be about to."""

    def broadcast(self, array: Array) -> None:
        """Overwrites the array with rank 0's."""

    def gather(self, array: Array) -> list[Array]:
        """Every rank's array. They may differ in the length of their first axis."""
        return [array]

    def serve(self, make_handler: Callable[[], Callable[[Any], Any]]) -> None:
        """Starts rank 0's handler of requests, unless it has one."""
        with self.lock:
            self._handler = self._handler or make_handler()

    def ask(self, request: object) -> Any:
        """The answer of rank 0's handler. No other rank takes part."""
        assert self._handler
        return self._handler(request)

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Reports an error in the block to the other ranks' next `agree`, so that none hangs."""
        try:
            yield
        except BaseException as error:
            with self.lock, suppress(MXNetError):
                self.agree(agreement.refusal(error))
            raise
