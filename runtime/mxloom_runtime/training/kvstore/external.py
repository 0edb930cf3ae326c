"""A store whose exchanges a program's own code carries out, as Horovod's and BytePS's do."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.training.kvstore.store import KVStore, Work
from mxloom_runtime.training.optimizer.base import Key
from mxloom_runtime.training.optimizer.updater import Updater

Exchange = Callable[[Key, Sequence[NDArray]], None]
"""Changes the arrays in place."""


class ExternalStore(KVStore):
    def __init__(
        self, name: str, rank: int, num_workers: int, broadcast: Exchange, pushpull: Exchange
    ) -> None:
        super().__init__(name)
        self.rank, self.num_workers = rank, num_workers
        self._broadcast, self._pushpull = broadcast, pushpull

    def put_all(self, values: Mapping[Key, NDArray]) -> None:
        copies = {key: value.duplicate() for key, value in values.items()}
        for key, copy in copies.items():
            self._broadcast(key, [copy])
        super().put_all(copies)

    def sum_gradients(self, work: Work) -> None:
        for key, gradients, _ in work:
            self._pushpull(key, gradients)

    def total(self, subject: str, counts: Sequence[int]) -> list[int]:
        return [count * self.num_workers for count in counts]

    def use_updater(self, updater: Updater) -> None:
        raise BadValueError(f"the store '{self.type}' cannot update weights; see update_on_kvstore")
