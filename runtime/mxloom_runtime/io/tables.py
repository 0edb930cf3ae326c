"""Batches from CSV files."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from mxloom_runtime.context import HOST
from mxloom_runtime.errors import MXNetError
from mxloom_runtime.formats import csv_numbers
from mxloom_runtime.io.batch import DataBatch, DataDesc, DataIter
from mxloom_runtime.io.parts import part_of
from mxloom_runtime.kernels.base import Array, Shape
from mxloom_runtime.ndarray.array import NDArray


def _samples(source: str, shape: Shape, dtype: str) -> Array:
    path = Path(source)
    files = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    tables = [csv_numbers.read(file, math.prod(shape), np.dtype(dtype)) for file in files]
    if not any(map(len, tables)):
        raise MXNetError(f"{source} has no rows of numbers")
    return np.concatenate(tables).reshape(-1, *shape)


class CSVIter(DataIter):
    def __init__(
        self,
        data_csv: str,
        data_shape: Shape,
        batch_size: int,
        label_csv: str | None,
        label_shape: Shape,
        round_batch: bool,
        dtype: str,
        data_name: str,
        label_name: str,
        num_parts: int,
        part_index: int,
        **_without_effect: int,
    ) -> None:
        super().__init__(batch_size)
        self._data = _samples(data_csv, data_shape, dtype)
        count = len(self._data)
        if label_csv is None:
            self._labels = np.zeros(count, dtype)
        else:
            self._labels = _samples(label_csv, () if label_shape == (1,) else label_shape, dtype)
        if len(self._labels) != count:
            raise MXNetError(f"{data_csv} has {count} rows, but {label_csv} {len(self._labels)}")
        part = part_of(count, num_parts, part_index)
        self._data, self._labels = self._data[part], self._labels[part]
        self._size, self._wraps, self._position = batch_size, round_batch, 0
        self.provide_data = [DataDesc(data_name, (batch_size, *data_shape), dtype)]
        self.provide_label = [DataDesc(label_name, (batch_size, *self._labels.shape[1:]), dtype)]

    def reset(self) -> None:
        overshot = self._wraps and self._position > len(self._data)
        self._position = self._position % len(self._data) if overshot else 0

    def next(self) -> DataBatch | None:
        count = len(self._data)
        if self._position >= count:
            return None
        chosen = np.arange(self._position, self._position + self._size) % count
        self._position += self._size
        data, label = (NDArray(values[chosen], HOST) for values in (self._data, self._labels))
        return DataBatch([data], [label], max(self._position - count, 0))
