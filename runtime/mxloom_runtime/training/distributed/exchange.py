"""Sums the arrays of many keys over contexts and ranks, in few messages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.backends.cpu.program import CpuProgram, aligned, is_plain
from mxloom_runtime.core.arrays import Array, DType, Rows
from mxloom_runtime.core.context import HOST
from mxloom_runtime.operators.sparse.values import moved, total
from mxloom_runtime.training.distributed import agreement
from mxloom_runtime.training.distributed.ranks import Ranks
from mxloom_runtime.training.optimizer.base import Key

Groups = Mapping[Key, Sequence[NDArray]]

_PACKED_BELOW = 1 << 16
"""From this size in bytes, copying an array into a bucket costs more than a separate message."""
_FULL_MESSAGE = 1 << 22
_WIDENED = {"float16": np.dtype(np.float32), "bool": np.dtype(np.int32)}
"""MPI cannot add these dtypes, so they are promoted."""


class Exchange:
    """A prepared all-reduce, which can be run again on the same arrays' new contents.

    Messages are sent in the order of their first keys. With `in_place`, the sums replace the
    arrays.
    """

    def __init__(self, ranks: Ranks, groups: Groups, in_place: bool = False) -> None:
        self._ranks, self._groups, self._in_place = ranks, groups, in_place
        stypes = {
            key: "row_sparse" if all(a.stype == "row_sparse" for a in group) else "default"
            for key, group in groups.items()
        }
        self.facts = agreement.arrays(
            {key: (first.shape, first.dtype, stypes[key]) for key, (first, *_) in groups.items()}
        )
        self._sparse = [key for key in groups if stypes[key] == "row_sparse"]
        self._sparse_sums: dict[Key, NDArray] = {}
        dense = {key: group for key, group in groups.items() if stypes[key] == "default"}
        self.messages = [Message(each, in_place) for each in _packed(dense)]

    def run(self) -> None:
        for message in self.messages:
            message.before_write()
            self._ranks.sum(message.pack(), message.total)
            message.unpack()
        self.sum_sparse()

    def sum_sparse(self) -> None:
        self._sparse_sums = {key: self._sum_rows(self._groups[key]) for key in self._sparse}

    def sums(self) -> dict[Key, NDArray]:
        """Dense sums are overwritten by the next run."""
        found = dict(self._sparse_sums)
        for message in self.messages:
            found |= message.sums()
        return {key: found[key] for key in self._groups}

    def _sum_rows(self, group: Sequence[NDArray]) -> NDArray:
        own = total([moved(array.value(), HOST) for array in group])
        assert isinstance(own, Rows)
        indices = self._ranks.gather(np.ascontiguousarray(own.indices, np.int64))
        values = self._ranks.gather(np.array(own.values, order="C"))
        summed = total([Rows(*pair, own.shape) for pair in zip(indices, values, strict=True)])
        for array in group if self._in_place else ():
            array.write(summed)
        return wrap(summed, HOST)


def _packed(groups: Groups) -> list[Groups]:
    messages: list[Groups] = []
    filling: dict[DType, tuple[dict[Key, Sequence[NDArray]], int]] = {}
    for key, group in groups.items():
        dtype = group[0].dtype
        if (size := group[0].size * dtype.itemsize) >= _PACKED_BELOW:
            messages.append({key: group})
            continue
        message, filled = filling.get(dtype, ({}, _FULL_MESSAGE))
        if filled + size > _FULL_MESSAGE or not message:
            message, filled = {}, 0
            messages.append(message)
        message[key] = group
        filling[dtype] = message, filled + size
    return messages


class Message:
    def __init__(self, groups: Groups, in_place: bool) -> None:
        first = next(iter(groups.values()))[0]
        self._dtype, self._in_place = first.dtype, in_place
        sent_as = _WIDENED.get(first.dtype.name, first.dtype)
        every = self._arrays = [array for group in groups.values() for array in group]
        # A single array is passed to MPI without a copy.
        as_it_is = len(every) == 1 and sent_as == first.dtype and not first.context.is_gpu
        if as_it_is and in_place:
            self.total = first.dense()
        else:
            self.total = aligned((sum(group[0].size for group in groups.values()),), sent_as)
        self._source = first.dense() if as_it_is else self.total
        self._packing, self._unpacking = CpuProgram(), CpuProgram()
        self._uncompiled: list[tuple[Array, Sequence[NDArray]]] = []
        self._sums: dict[Key, NDArray] = {}
        start = 0
        for key, group in groups.items():
            part = self.total.reshape(-1)[start : start + group[0].size].reshape(group[0].shape)
            self._sums[key], start = NDArray(part, HOST), start + part.size
            if not as_it_is:
                self._plan_copies(part, group)
        if as_it_is and not in_place:
            self._source = self._source.reshape(-1)

    def _plan_copies(self, part: Array, group: Sequence[NDArray]) -> None:
        if not all(array.stype == "default" and is_plain(array.dense()) for array in group):
            self._uncompiled.append((part, group))
            return
        terms = [array.dense() for array in group]
        if len(terms) == 1:
            self._packing.add_copies(terms[0], [part])
        else:
            self._packing.add_sum(part, terms)
        if self._in_place:
            self._unpacking.add_copies(part, terms)

    @property
    def packs_in_total(self) -> bool:
        return self._source is self.total

    def gradients(self) -> list[Any]:
        return [array.value() for array in self._arrays]

    def before_write(self) -> None:
        for array in self._arrays if self._in_place else ():
            array.before_write()

    def pack(self) -> Array:
        """This rank's term of the sum."""
        self._packing.run()
        for part, (first, *others) in self._uncompiled:
            np.copyto(part, first.to_array())
            for array in others:
                part += array.to_array()
        return self._source

    def unpack(self) -> None:
        if self._in_place:
            self._unpacking.run()
            for part, group in self._uncompiled:
                for array in group:
                    array.write(part)

    def sums(self) -> dict[Key, NDArray]:
        if self.total.dtype == self._dtype:
            return self._sums
        return {key: total.duplicate(dtype=self._dtype) for key, total in self._sums.items()}
