"""What a store needs from its job, as a job of one does it."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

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

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.stores = 0
        """How many have keys. Ranks may create stores as they like, but fill them together."""

    def agree(self, *facts: Facts) -> None:
        """Waits for all ranks, and raises on all unless they bring the same facts."""

    def sum(self, source: Array, total: Array) -> None:
        """The two may be one array."""
        np.copyto(total, source)

    def broadcast(self, array: Array) -> None:
        """Overwrites it with rank 0's."""

    def gather(self, array: Array) -> list[Array]:
        """Every rank's array. They may differ in the length of their first axis."""
        return [array]

    @contextmanager
    def checking(self) -> Iterator[None]:
        """An error in the block takes the place of the next `agree`, so that no rank waits."""
        try:
            yield
        except BaseException as error:
            with self.lock, suppress(MXNetError):
                self.agree(agreement.refusal(error))
            raise
