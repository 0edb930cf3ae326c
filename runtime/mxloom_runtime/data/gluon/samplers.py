"""The order in which an epoch visits a dataset."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mxloom_runtime.core.errors import PreconditionError, UnimplementedError
from mxloom_runtime.data.gluon.datasets import Dataset
from mxloom_runtime.data.shuffling import permutation


class Sampler:
    def indices(self) -> list[int]:
        raise UnimplementedError(f"{type(self).__name__} gives no single positions")

    def batches(self) -> list[list[int]]:
        raise UnimplementedError(f"{type(self).__name__} gives no batches of positions")

    def length(self) -> int:
        return len(self.indices())

    def forget_remainder(self) -> None:
        """Discards the samples left over from the last epoch."""


class SequentialSampler(Sampler):
    def __init__(self, length: int, start: int = 0) -> None:
        self._positions = range(start, start + length)

    def indices(self) -> list[int]:
        return list(self._positions)


class RandomSampler(Sampler):
    def __init__(self, length: int) -> None:
        self._length = length

    def indices(self) -> list[int]:
        order: list[int] = permutation(self._length).tolist()
        return order

    def length(self) -> int:
        return self._length


class FilterSampler(Sampler):
    def __init__(self, fn: Callable[[Any], Any], dataset: Dataset) -> None:
        self._positions = dataset.accepted(fn)

    def indices(self) -> list[int]:
        return list(self._positions)


class IntervalSampler(Sampler):
    def __init__(self, length: int, interval: int, rollover: bool) -> None:
        if interval > length:
            raise PreconditionError(f"the interval {interval} exceeds the length {length}")
        self._length, self._interval, self._starts = length, interval, interval if rollover else 1

    def indices(self) -> list[int]:
        starts = range(self._starts)
        return [at for start in starts for at in range(start, self._length, self._interval)]


class BatchSampler(Sampler):
    def __init__(self, sampler: Sampler, batch_size: int, last_batch: str) -> None:
        self._sampler, self.batch_size, self._last_batch = sampler, batch_size, last_batch
        self._carried: list[int] = []

    def forget_remainder(self) -> None:
        self._carried = []

    def batches(self) -> list[list[int]]:
        order = self._carried + self._sampler.indices()
        end = len(order) - (0 if self._last_batch == "keep" else len(order) % self.batch_size)
        self._carried = order[end:] if self._last_batch == "rollover" else []
        return [order[start : start + self.batch_size] for start in range(0, end, self.batch_size)]

    def length(self) -> int:
        whole, rest = divmod(len(self._carried) + self._sampler.length(), self.batch_size)
        return whole + (rest > 0 and self._last_batch == "keep")
