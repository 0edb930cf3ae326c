"""The parts from which libraries build loaders and datasets of their own."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable, Sequence
from multiprocessing.reduction import ForkingPickler
from pathlib import Path
from typing import Any, Self

from mxloom._api.gluon_data import Dataset
from mxloom._support import adapters
from mxloom._support.calls import call

from mxloom._api.gluon_data import DataLoader as DataLoaderV1

__all__ = [
    "DataLoaderV1",
    "ForkingPickler",
    "_DownloadedDataset",
    "_MultiWorkerIter",
    "_as_in_context",
    "default_batchify_fn",
    "default_mp_batchify_fn",
]


def default_batchify_fn(data: Sequence[Any]) -> Any:
    """Stacks samples into one array, or into a list with an array for each field."""
    return call("gluon.data.stack_samples", adapters.boxed(list(data)))


default_mp_batchify_fn = default_batchify_fn


def _as_in_context(data: Any, ctx: Any) -> Any:
    if isinstance(data, list | tuple):
        return [_as_in_context(each, ctx) for each in data]
    return data.as_in_context(ctx) if hasattr(data, "as_in_context") else data


class _DownloadedDataset(Dataset):
    """A subclass's `_get_data` fills `_data` and `_label` from the files in `_root`."""

    def __init__(self, root: str, transform: Callable[[Any, Any], Any] | None) -> None:
        super().__init__()
        self._root, self._transform = str(Path(root).expanduser()), transform
        self._data: Any = None
        self._label: Any = None
        Path(self._root).mkdir(parents=True, exist_ok=True)
        self._get_data()

    def _get_data(self) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no _get_data")

    def __len__(self) -> int:
        return len(self._label)

    def __getitem__(self, idx: int | slice) -> Any:
        sample = self._data[idx], self._label[idx]
        return self._transform(*sample) if self._transform else sample


def _read_batch(indices: Sequence[int], batchify: Callable[[list[Any]], Any], dataset: Any) -> Any:
    return batchify([dataset[index] for index in indices])


class _MultiWorkerIter:
    """An epoch that is read by a `multiprocessing` pool. A subclass overrides `_push_next`."""

    def __init__(
        self,
        worker_pool: Any,
        batchify_fn: Callable[[list[Any]], Any],
        batch_sampler: Any,
        pin_memory: bool = False,
        pin_device_id: int = 0,
        worker_fn: Callable[..., Any] = _read_batch,
        prefetch: int = 0,
        dataset: Any = None,
        data_loader: Any = None,
        timeout: float = 120,
    ) -> None:
        self._worker_pool, self._worker_fn, self._batchify_fn = worker_pool, worker_fn, batchify_fn
        self._batch_sampler, self._dataset, self._data_loader = batch_sampler, dataset, data_loader
        self._iter: Iterable[Any] = iter(batch_sampler)
        self._data_buffer: dict[int, Any] = {}
        self._sent_idx, self._timeout = 0, timeout
        for _ in range(prefetch):
            self._push_next()

    def _push_next(self) -> None:
        if (indices := next(iter(self._iter), None)) is not None:
            job = indices, self._batchify_fn, self._dataset
            self._data_buffer[self._sent_idx] = self._worker_pool.apply_async(self._worker_fn, job)
            self._sent_idx += 1

    def __len__(self) -> int:
        return len(self._batch_sampler)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        self._push_next()
        if not self._data_buffer:
            raise StopIteration
        batch = self._data_buffer.pop(min(self._data_buffer)).get(self._timeout)
        # Without the dataset, the workers are processes, which pickle their batches themselves.
        return pickle.loads(batch) if self._dataset is None else batch

    next = __next__
