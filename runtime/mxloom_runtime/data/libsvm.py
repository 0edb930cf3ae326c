"""Sparse batches from LibSVM files."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core.arrays import Value
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, SlicingIter
from mxloom_runtime.data.parts import part_of
from mxloom_runtime.formats import libsvm
from mxloom_runtime.operators.sparse.selection import taken
from mxloom_runtime.operators.sparse.values import converted


class LibSVMIter(SlicingIter):
    def __init__(
        self,
        data_libsvm: str,
        data_shape: Shape,
        batch_size: int,
        label_libsvm: str | None,
        label_shape: Shape,
        round_batch: bool,
        dtype: str,
        data_name: str,
        label_name: str,
        num_parts: int,
        part_index: int,
        **_unused: Any,  # prefetch_buffer
    ) -> None:
        super().__init__(batch_size)
        if len(data_shape) != 1 or len(label_shape) != 1:
            raise MXNetError("data_shape and label_shape must each be one length")
        labels: Value
        labels, rows = libsvm.read(data_libsvm, data_shape[0])
        count = rows.shape[0]
        if label_libsvm not in (None, "NULL"):
            labels = libsvm.read(str(label_libsvm), label_shape[0])[1]
            if (found := labels.shape[0]) != count:
                raise MXNetError(f"{data_libsvm} has {count} rows, but {label_libsvm} {found}")
        elif label_shape != (1,):
            raise MXNetError("a label_shape of ", label_shape, " needs label_libsvm")
        self._columns = [converted(each, np.dtype(dtype)) for each in (rows, labels)]
        self._part = range(count)[part_of(count, num_parts, part_index)]
        self._wraps, self._position = round_batch, 0
        self.provide_data = [DataDesc(data_name, (batch_size, *data_shape), dtype)]
        self.provide_label = [DataDesc(label_name, (batch_size, *labels.shape[1:]), dtype)]

    def forget_remainder(self) -> None:
        self._position = 0

    def reset(self) -> None:
        overshot = self._wraps and self._position > len(self._part)
        self._position = self._position % len(self._part) if overshot else 0

    def next(self) -> DataBatch | None:
        if self._position >= (count := len(self._part)):
            return None
        chosen = self._part.start + (self._position + np.arange(self._size)) % count
        self._position += self._size
        data, label = (wrap(taken(each, chosen), HOST) for each in self._columns)
        return DataBatch([data], [label], max(self._position - count, 0), chosen)
