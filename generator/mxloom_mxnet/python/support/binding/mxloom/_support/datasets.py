"""Python's protocols for datasets, samplers and loaders."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mxloom._support import adapters
from mxloom._support.calls import call
from mxloom._support.objects import Object


class DatasetIdioms(Object):
    def _construct(self, key: str, *arguments: Any) -> None:
        if key == "SimpleDataset.new":
            with suppress(RecursionError):  # The call names a list that contains itself.
                arguments = (arguments[0], adapters.boxed(arguments[1]))
        super()._construct(key, *arguments)

    def __len__(self) -> int:
        return call("Dataset.length", self)

    def __getitem__(self, idx: Any) -> Any:
        if isinstance(idx, slice):
            return adapters.unboxed(call("Dataset.sliced", self, idx.start, idx.stop, idx.step))
        return adapters.unboxed(call("Dataset.item", self, idx))


class SamplerIdioms(Object):
    def __len__(self) -> int:
        return call("Sampler.length", self)

    def __iter__(self) -> Iterator[Any]:
        return iter(call("Sampler.indices", self))


class BatchSamplerIdioms(Object):
    def __iter__(self) -> Iterator[Any]:
        return iter(call("Sampler.batches", self))


class LoaderIdioms(Object):
    def __len__(self) -> int:
        return call("DataLoader.length", self)

    def __iter__(self) -> Any:
        """Iterates over a new epoch. Each batch has the same structure as a sample."""
        yield from self._batches_of(call("DataLoader.epoch", self))

    def _batches_of(self, epoch: Object) -> Iterator[Any]:
        while taken := call("DataLoader.take", self, epoch):
            yield adapters.unboxed(taken[0])
