"""Batches from a dataset."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from mxloom_runtime.abi import services
from mxloom_runtime.array import imperative
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError, BadValueError, PreconditionError
from mxloom_runtime.core.memory import placed
from mxloom_runtime.core.nesting import flattened, mapped
from mxloom_runtime.data.batch import DataBatch, DataDesc, DataIter, Inputs
from mxloom_runtime.data.gluon.datasets import Dataset, as_array, has_fields
from mxloom_runtime.data.gluon.epoch import Epoch, PrefetchedEpoch, Workers
from mxloom_runtime.data.gluon.samplers import (
    BatchSampler,
    RandomSampler,
    Sampler,
    SequentialSampler,
)


def stacked(samples: Sequence[Any]) -> Any:
    """One array, or a list with one for each field."""
    counts = {len(sample) if has_fields(sample) else None for sample in samples}
    if len(counts) != 1:
        raise PreconditionError("the samples of a batch must have the same number of fields")
    if None not in counts:
        return [stacked(field) for field in zip(*samples, strict=True)]
    recorded = tape.is_wanted([sample for sample in samples if isinstance(sample, NDArray)])
    if recorded:
        samples = list(map(as_array, samples))
    elif not all(isinstance(sample, NDArray) for sample in samples):
        values = [s.to_array() if isinstance(s, NDArray) else s for s in samples]
        return in_current_mode(as_array(values))
    for other in (sample for sample in samples if sample.shape != samples[0].shape):
        shapes = samples[0].shape, " and ", other.shape
        raise PreconditionError("samples of the shapes ", *shapes, " cannot form one batch")
    context = samples[0].context
    if recorded:
        dtype = np.result_type(*{sample.dtype for sample in samples}).name
        alike = [sample.as_in_context(context).astype(dtype, copy=False) for sample in samples]
        return imperative.apply("stack", *alike, num_args=len(alike))
    batch = np.stack([placed(sample.dense(), context) for sample in samples])
    return in_current_mode(NDArray(batch, context))


def _batch(
    dataset: Dataset,
    batchify: Callable[[list[Any]], Any],
    pinned: Context | None,
    indices: Sequence[int],
) -> Any:
    batch = batchify([dataset.fetch(idx) for idx in indices])
    return mapped(batch, NDArray, lambda array: array.as_in_context(pinned)) if pinned else batch


def _arrays(batch: Any) -> list[NDArray]:
    return list(map(as_array, flattened(batch)))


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
        num_workers: int,
        prefetch: int | None,
        timeout: float,
        thread_pool: bool,
        pin_memory: bool,
        pin_device_id: int,
        **_always_granted: Any,  # auto_reload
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
        self._batchify = batchify_fn
        self._pinned = Context("cpu_pinned", pin_device_id) if pin_memory else None
        ahead = 2 * num_workers if prefetch is None else max(prefetch, 0)
        patience = timeout if timeout > 0 else math.inf
        self._workers = Workers(num_workers or min(ahead, 1), ahead, patience)
        self._calls_host = bool(batchify_fn) or dataset.calls_host()
        self._may_fork = bool(num_workers) and self._calls_host and not thread_pool
        self._current: Epoch | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy begins a new epoch."""
        return {**vars(self), "_current": None}

    @property
    def _load(self) -> Callable[[Sequence[int]], Any]:
        # Must not refer to the loader, or the workers would keep it and themselves alive.
        return partial(_batch, self._dataset, self._batchify or stacked, self._pinned)

    def _resize(self, size: int) -> None:
        if not (self._size and isinstance(self._sampler, BatchSampler)):
            raise BadValueError("the batch_sampler decides the size of this loader's batches")
        if size < 1:
            raise BadValueError(f"batch_size must be at least 1, not {size}")
        self._sampler.batch_size, self._current = size, None

    @property
    def dataset(self) -> Dataset:
        return self._dataset

    @property
    def batch_sampler(self) -> Sampler:
        return self._sampler

    def length(self) -> int:
        return self._sampler.length()

    def epoch(self) -> Epoch:
        plan = self._sampler.batches()
        threads_allowed = services.host_takes_threads() or not self._calls_host
        # Workers run without autograd, so gradients would not reach the samples.
        if self._workers.count and threads_allowed and not scope.current().recording:
            return PrefetchedEpoch(plan, self._load, self._workers)
        return Epoch(plan, self._load)

    def take(self, epoch: DataIter) -> list[Any]:
        if not isinstance(epoch, Epoch):
            raise BadTypeError("this iterator is no epoch of a loader")
        return [epoch.take()] if epoch.waiting else []

    def processes(self, epoch: DataIter) -> tuple[int, int, int, float] | None:
        if not (self._may_fork and isinstance(epoch, PrefetchedEpoch)):
            return None
        workers = self._workers
        return len(epoch.waiting), workers.count, workers.prefetch, workers.timeout

    def read(self, epoch: DataIter, position: int) -> Any:
        if not (isinstance(epoch, PrefetchedEpoch) and 0 <= position < len(epoch.waiting)):
            raise BadValueError(f"this iterator has no batch {position} for a worker")
        return epoch.job(position)()

    # As an iterator: the first field is the data, and the others are the labels.

    def forget_remainder(self) -> None:
        self._sampler.forget_remainder()

    def reset(self) -> None:
        self._current = None

    def _running(self) -> Epoch:
        if self._current is None:
            self._current = self.epoch()
        return self._current

    def next(self) -> DataBatch | None:
        if not (epoch := self._running()).waiting:
            return None
        arrays = _arrays(epoch.take())
        return DataBatch(arrays[:1], arrays[1:], 0)

    def _described(self) -> list[DataDesc]:
        waiting = self._running().waiting
        arrays = _arrays(self._load(waiting[0] if waiting else [0] * (self.batch_size or 1)))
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
