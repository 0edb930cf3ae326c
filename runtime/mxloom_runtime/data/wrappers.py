"""Iterators that pass on the batches of others."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from mxloom_runtime.abi.host import python_hosts
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadKeyError, BadValueError, MXNetError, PreconditionError
from mxloom_runtime.data.batch import DataBatch, DataDesc, DataIter, Inputs, described
from mxloom_runtime.data.gluon.loader import DataLoader
from mxloom_runtime.data.pool import Pool, wait_for

Renaming = Sequence[Mapping[str, str]] | None


class ResizeIter(DataIter):
    def __init__(self, data_iter: DataIter, size: int, reset_internal: bool) -> None:
        super().__init__(data_iter.batch_size)
        self.data_iter, self.size, self._resets, self._count = data_iter, size, reset_internal, 0
        self.provide_data, self.provide_label = data_iter.provide_data, data_iter.provide_label

    def reset(self) -> None:
        self._count = 0
        if self._resets:
            self.data_iter.reset()

    def next(self) -> DataBatch | None:
        if self._count >= self.size:
            return None
        if (batch := self.data_iter.next()) is None:
            self.data_iter.reset()
            batch = self.data_iter.next()
        self._count += 1
        return batch


def _renamed(inputs: Sequence[Inputs | None], names: Renaming) -> list[DataDesc]:
    if names is None:
        return [desc for each in inputs for desc in described(each)]
    if len(names) != len(inputs):
        raise BadValueError(f"there are {len(inputs)} iterators, but {len(names)} maps of names")
    pairs = [(d, new) for each, new in zip(inputs, names, strict=True) for d in described(each)]
    for desc, _ in filter(lambda pair: pair[0].name not in pair[1], pairs):
        raise BadKeyError(f"the input '{desc.name}' is given no new name")
    return [replace(desc, name=new[desc.name]) for desc, new in pairs]


def _next_of(source: DataIter, around: scope.Scope) -> DataBatch | None:
    with scope.entered(around):
        return source.next()


class PrefetchingIter(DataIter):
    def __init__(
        self, iters: Sequence[DataIter], rename_data: Renaming, rename_label: Renaming
    ) -> None:
        if not iters:
            raise PreconditionError("there is no iterator to prefetch from")
        self.iters = list(iters)
        data = _renamed([each.provide_data for each in iters], rename_data)
        super().__init__(data[0].shape[0] if data and data[0].shape else iters[0].batch_size)
        self.provide_data = data
        self.provide_label = _renamed([each.provide_label for each in iters], rename_label)
        self._pool: Pool | None = None
        self._ahead: list[Future[DataBatch | None]] = []

    def _settle(self) -> list[Future[DataBatch | None]]:
        if self._pool and not self._pool.has_threads:
            self._pool, self._ahead = None, [each for each in self._ahead if each.done()]
        for each in self._ahead:
            wait_for(each)
        ahead, self._ahead = self._ahead, []
        return ahead

    def forget_remainder(self) -> None:
        self._settle()
        for each in self.iters:
            each.forget_remainder()

    def reset(self) -> None:
        self._settle()
        for each in self.iters:
            each.reset()

    def next(self) -> DataBatch | None:
        ahead = self._settle()
        given = [each.result() for each in ahead] or [each.next() for each in self.iters]
        if not (batches := [batch for batch in given if batch]):
            return None
        if len(batches) < len(self.iters) or len({batch.pad for batch in batches}) > 1:
            raise PreconditionError("the iterators have different numbers of samples")
        # Only Python lets threads finish their job at exit, and takes callbacks on any thread.
        if python_hosts:
            self._pool = self._pool or Pool(len(self.iters))
            around = scope.changed(recording=False)
            self._ahead = [self._pool.submit(partial(_next_of, i, around)) for i in self.iters]
        data = [array for batch in batches for array in batch.data]
        label = [array for batch in batches for array in batch.label or ()]
        first = batches[0]
        return DataBatch(
            data,
            label,
            first.pad,
            first.index,
            first.bucket_key,
            first.provide_data if first.bucket_key is not None else self.provide_data,
            first.provide_label if first.bucket_key is not None else self.provide_label,
        )


class DataLoaderIter(DataIter):
    def __init__(self, loader: DataLoader, data_name: str, label_name: str, dtype: str) -> None:
        self._loader, self._dtype = loader, dtype
        loader.reset()
        inputs = described([*loader.provide_data, *(loader.provide_label or ())])
        if len(inputs) != 2:
            raise BadValueError(f"a sample needs data and a label, but has {len(inputs)} fields")
        super().__init__(inputs[0].shape[0])
        self.provide_data = [DataDesc(data_name, inputs[0].shape, dtype)]
        self.provide_label = [DataDesc(label_name, inputs[1].shape, dtype)]

    def forget_remainder(self) -> None:
        self._loader.forget_remainder()

    def reset(self) -> None:
        self._loader.reset()

    def next(self) -> DataBatch | None:
        if (batch := self._loader.next()) is None:
            return None
        if (pad := self._size - batch.data[0].shape[0]) < 0:
            raise MXNetError(f"a batch has {self._size - pad} samples, but the first {self._size}")
        data, label = (self._padded(each, pad) for each in (*batch.data, *(batch.label or ())))
        return DataBatch([data], [label], pad)

    def _padded(self, array: NDArray, pad: int) -> NDArray:
        array = array.astype(self._dtype, copy=False)
        zeros = creation.allocate((pad, *array.shape[1:]), array.dtype, array.context)
        return creation.concatenate([array, zeros], 0) if pad else array
