"""Batches from arrays in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.data import shuffling
from mxloom_runtime.data.batch import DataBatch, DataDesc, SlicingIter
from mxloom_runtime.data.parts import part_of
from mxloom_runtime.operators.inference import replaced
from mxloom_runtime.operators.sparse.selection import taken
from mxloom_runtime.operators.sparse.values import moved, stored_as

Source = NDArray | Array
Samples = Source | Sequence[Source] | Mapping[str, Source]


def _named(samples: Samples | None, default_name: str) -> dict[str, NDArray]:
    if isinstance(samples, Mapping):
        return {name: creation.as_array(samples[name]) for name in sorted(samples)}
    sources = samples if isinstance(samples, Sequence) else [] if samples is None else [samples]
    names = (
        [default_name]
        if len(sources) == 1
        else [f"_{i}_{default_name}" for i in range(len(sources))]
    )
    return dict(zip(names, map(creation.as_array, sources), strict=True))


class NDArrayIter(SlicingIter):
    _axis = 0
    """The data's axis of samples. That of the labels is always the first."""

    def __init__(
        self,
        data: Samples,
        label: Samples | None,
        batch_size: int,
        shuffle: bool,
        last_batch_handle: str,
        data_name: str,
        label_name: str,
        num_parts: int,
        part_index: int,
        layout: str,
    ) -> None:
        super().__init__(batch_size)
        self._data, self._label = _named(data, data_name), _named(label, label_name)
        if not self._data:
            raise PreconditionError("an iterator needs at least one array of data")
        if (axis := layout.find("N")) < 0:
            raise BadValueError(f"the layout '{layout}' has no N to mark the axis of samples")
        self._axis = axis
        inputs = [(name, array, axis) for name, array in self._data.items()]
        inputs += [(name, array, 0) for name, array in self._label.items()]
        for name, array, along in inputs:
            if not array.ndim:
                raise BadValueError(f"'{name}' is a scalar, so it has no axis of samples")
            if along and (along >= array.ndim or array.stype != "default"):
                raise BadValueError(f"'{name}' cannot be cut into batches by the layout '{layout}'")
        first_name, first, _ = inputs[0]
        count = first.shape[axis]
        for name, array, along in inputs:
            if (found := array.shape[along]) != count:
                raise BadValueError(
                    f"'{first_name}' of shape ", first.shape, f" has {count} samples along ",
                    Axis(axis, first.ndim), f", the sample axis, but '{name}' has {found}",
                )  # fmt: skip
        self.provide_data = [
            DataDesc(name, replaced(a.shape, axis, batch_size), a.dtype.name, layout)
            for name, a in self._data.items()
        ]
        self.provide_label = [
            DataDesc(name, (batch_size, *a.shape[1:]), a.dtype.name)
            for name, a in self._label.items()
        ]
        part = part_of(count, num_parts, part_index)
        self.num_data = part.stop - part.start
        self._first = part.start
        self._values = self._read_arrays()
        self.shuffle, self.last_batch_handle = shuffle, last_batch_handle
        self._carried = np.arange(0)
        self._arrangement: Array = np.arange(self.num_data)
        self._moves = self._arrangement
        NDArrayIter.reset(self)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_values": {}}

    def _read_arrays(self) -> dict[NDArray, Any]:
        arrays = [*self._data.values(), *self._label.values()]
        return {array: moved(array.value(), HOST) for array in arrays}

    def _next_order(self) -> Array:
        if not self.shuffle:
            return self._arrangement
        if not shuffling.follows_numpy():
            return shuffling.permutation(self.num_data)
        # Each epoch permutes the previous order, so that a seed gives exactly MXNet's order.
        self._moves = self._moves[shuffling.permutation(self.num_data)]
        self._arrangement = self._arrangement[self._moves]
        return self._arrangement

    @property
    def order(self) -> Array:
        return self._order

    @property
    def named_data(self) -> dict[str, NDArray]:
        return self._data

    @property
    def named_label(self) -> dict[str, NDArray]:
        return self._label

    def hard_reset(self) -> None:
        self.forget_remainder()
        self.reset()

    def forget_remainder(self) -> None:
        self._carried = self._carried[:0]

    def reset(self) -> None:
        order = self._next_order()
        self._order = np.concatenate([self._carried, order])
        self._carried, self._position = order[:0], 0

    def next(self) -> DataBatch | None:
        chosen = self._order[self._position : self._position + self._size]
        self._position += len(chosen)
        pad = self._size - len(chosen)
        if pad and (not len(chosen) or self.last_batch_handle != "pad"):
            if len(chosen) and self.last_batch_handle == "roll_over":
                self._carried = chosen
            return None
        chosen = np.concatenate([chosen, np.resize(self._order[:pad], pad)])
        data = [self._take(array, chosen, self._axis) for array in self._data.values()]
        label = [self._take(array, chosen, 0) for array in self._label.values()]
        return DataBatch(data, label, pad)

    def _take(self, array: NDArray, chosen: Array, axis: int) -> NDArray:
        self._values = self._values or self._read_arrays()
        if axis:
            return NDArray(self._values[array].take(self._first + chosen, axis), HOST)
        return wrap(stored_as(taken(self._values[array], self._first + chosen), array.stype), HOST)
