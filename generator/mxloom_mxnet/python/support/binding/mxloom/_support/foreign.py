"""Adapters for duck-typed iterators, datasets and samplers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mxloom.gluon.data import Dataset, Sampler
from mxloom.io import DataIter


class ForeignIterator(DataIter):
    def __init__(self, source: Any) -> None:
        super().__init__(getattr(source, "batch_size", 0))
        self.provide_data = source.provide_data
        self.provide_label = getattr(source, "provide_label", None)
        self._source = source
        self._batches: Iterator[Any] | None = None

    def next(self) -> Any:
        if self._batches is None:
            self._batches = iter(self._source)
        return next(self._batches)

    def reset(self) -> None:
        self._batches = None
        if hasattr(self._source, "reset"):
            self._source.reset()


class ForeignDataset(Dataset):
    def __init__(self, source: Any) -> None:
        super().__init__()
        self._source = source

    def __len__(self) -> int:
        return len(self._source)

    def __getitem__(self, idx: int) -> Any:
        return self._source[idx]


class ForeignSampler(Sampler):
    def __init__(self, source: Any) -> None:
        super().__init__()
        self._source = source

    def __len__(self) -> int:
        return len(self._source)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._source)
