"""Batches from a dataset."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.errors import BadValueError, PreconditionError
from mxloom_runtime.gluon.data.datasets import Dataset, as_array, has_fields
from mxloom_runtime.gluon.data.samplers import (
    BatchSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
)
from mxloom_runtime.io.batch import DataBatch, DataDesc, DataIter, Inputs
from mxloom_runtime.memory import placed
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.nesting import flattened


def _stacked(samples: Sequence[Any]) -> Any:
    """One array, or a list with one for each field."""
    counts = {len(sample) if has_fields(sample) else None for sample in samples}
    if len(counts) != 1:
        raise PreconditionError("the samples of a batch must have the same number of fields")
    if None not in counts:
        return [_stacked(field) for field in zip(*samples, strict=True)]
    if not all(isinstance(sample, NDArray) for sample in samples):
        return as_array([s.to_array() if isinstance(s, NDArray) else s for s in samples])
    for other in (sample for sample in samples if sample.shape != samples[0].shape):
        shapes = samples[0].shape, " and ", other.shape
        raise PreconditionError("samples of the shapes ", *shapes, " cannot form one batch")
    context = samples[0].context
    return NDArray(np.stack([placed(sample.dense(), context) for sample in samples]), context)


class DataLoader(DataIter):
    def __init__(
        self,
        dataset: Dataset,
        batch_size: int | None,
        shuffle: bool,
        sampler: Sampler | None,
        last_batch: str | None,
        batch_sampler: Sampler | None,
        batchify_fn: Callable[[list[Any]], Any] | None,
        **_without_effect: Any,
    ) -> None:
        super().__init__(batch_size or 0)
        if batch_sampler:
            if batch_size or shuffle or sampler or last_batch:
                raise BadValueError(
                    "a batch_sampler leaves no room for batch_size, shuffle, sampler or last_batch"
                )
        elif not batch_size:
            raise BadValueError("a loader needs a batch_size or a batch_sampler")
        elif shuffle and sampler:
            raise BadValueError("give either shuffle or a sampler")
        else:
            sampler = sampler or (RandomSampler if shuffle else SequentialSampler)(dataset.length())
            batch_sampler = BatchSampler(sampler, batch_size, last_batch or "keep")
        self._dataset, self._sampler = dataset, batch_sampler
        self._batchify = batchify_fn or _stacked
        self._waiting: deque[list[int]] | None = None

    def length(self) -> int:
        return self._sampler.length()

    def plan(self) -> list[list[int]]:
        return self._sampler.batches()

    def load(self, indices: Sequence[int]) -> Any:
        return self._batchify([self._dataset.fetch(idx) for idx in indices])

    # As an iterator: the first field is the data, and the others are the labels.

    def reset(self) -> None:
        self._waiting = None

    def _epoch(self) -> deque[list[int]]:
        if self._waiting is None:
            self._waiting = deque(self.plan())
        return self._waiting

    def _arrays(self, indices: Sequence[int]) -> list[NDArray]:
        return list(map(as_array, flattened(self.load(indices))))

    def next(self) -> DataBatch | None:
        if not self._epoch():
            return None
        arrays = self._arrays(self._epoch()[0])
        self._epoch().popleft()
        return DataBatch(arrays[:1], arrays[1:], 0)

    def _described(self) -> list[DataDesc]:
        arrays = self._arrays(self._epoch()[0] if self._epoch() else [0] * (self.batch_size or 1))
        names = ["data", "softmax_label", *(f"label{n}" for n in range(1, len(arrays)))]
        return [DataDesc(n, a.shape, a.dtype.name) for n, a in zip(names, arrays, strict=False)]

    @property
    def provide_data(self) -> Inputs:
        return self._provide_data or self._described()[:1]

    @provide_data.setter
    def provide_data(self, inputs: Inputs) -> None:
        self._provide_data = inputs

    @property
    def provide_label(self) -> Inputs | None:
        return self._provide_label or self._described()[1:]

    @provide_label.setter
    def provide_label(self, inputs: Inputs | None) -> None:
        self._provide_label = inputs
