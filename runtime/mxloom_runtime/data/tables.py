"""Batches from CSV files."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from mxloom_runtime.abi import services
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.cpu.program import THREADS
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, SlicingIter
from mxloom_runtime.data.parts import part_of
from mxloom_runtime.data.row_store import RowStore
from mxloom_runtime.formats.csv_numbers import Table


class _Samples:
    """The samples of a file or a folder, all validated before the first is used."""

    def __init__(self, source: str, shape: Shape, dtype: str) -> None:
        path, columns = Path(source), math.prod(shape)
        self.shape, self.rows = shape, RowStore(columns, np.dtype(dtype))
        self.blank_lines: dict[int, str] = {}
        for file in sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]:
            table, above = Table(file, columns, np.dtype(dtype), THREADS > 1), self.rows.count
            for rows in table:
                services.poll()
                self.rows.append(rows)
            for count, line in table.blank_lines.items():
                self.blank_lines[above + count] = f"{file}, line {line}"
        if not self.rows.count:
            raise MXNetError(f"{source} has no rows of numbers")

    def batch(self, part: range, position: int, size: int) -> Array:
        """Wraps around from the shard's last row to its first."""
        last = self.rows.read(part[position], min(size, len(part) - position))
        if (missing := size - len(last)) > 0:
            first = self.rows.read(part.start, min(missing, len(part)))
            last = np.concatenate([last, np.resize(first, (missing, first.shape[1]))])
        return last.reshape(size, *self.shape)


def _require_aligned(data: _Samples, labels: _Samples) -> None:
    """Rejects data and label files whose blank lines are in different places.

    A blank line may be a missing value. Skipping one in each file would shift the labels, and the
    row counts would still match.
    """
    ours, theirs = data.blank_lines, labels.blank_lines
    if ours and theirs and (unmatched := ours.keys() ^ theirs.keys()) - {data.rows.count}:
        raise MXNetError(
            f"{(ours | theirs)[min(unmatched)]}: this blank line may be a missing value, and the "
            "other file has its blank lines elsewhere; delete them, or write nan"
        )


class CSVIter(SlicingIter):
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
        prefetch_buffer: int,
        num_parts: int,
        part_index: int,
    ) -> None:
        super().__init__(batch_size)
        self._label_shape = () if label_shape == (1,) else label_shape
        self._sources = [data := _Samples(data_csv, data_shape, dtype)]
        count = data.rows.count
        if label_csv is not None:
            self._sources.append(labels := _Samples(label_csv, self._label_shape, dtype))
            if labels.rows.count != count:
                raise MXNetError(
                    f"{data_csv} has {count} rows, but {label_csv} {labels.rows.count}"
                )
            _require_aligned(data, labels)
        self._part = range(count)[part_of(count, num_parts, part_index)]
        self._wraps, self._position = round_batch, 0
        self._ahead = prefetch_buffer * batch_size
        self.provide_data = [DataDesc(data_name, (batch_size, *data_shape), dtype)]
        self.provide_label = [DataDesc(label_name, (batch_size, *self._label_shape), dtype)]

    def forget_remainder(self) -> None:
        self._position = 0

    def reset(self) -> None:
        overshot = self._wraps and self._position > len(self._part)
        self._position = self._position % len(self._part) if overshot else 0

    def next(self) -> DataBatch | None:
        count = len(self._part)
        if self._position >= count:
            return None
        arrays = [each.batch(self._part, self._position, self._size) for each in self._sources]
        if len(arrays) == 1:
            arrays.append(np.zeros((self._size, *self._label_shape), arrays[0].dtype))
        rows = self._part.start + (self._position + np.arange(self._size)) % count
        self._position += self._size
        for each in self._sources:
            each.rows.prefetch(self._part.start + self._position, self._ahead)
        data, label = (NDArray(values, HOST) for values in arrays)
        return DataBatch([data], [label], max(self._position - count, 0), rows)
