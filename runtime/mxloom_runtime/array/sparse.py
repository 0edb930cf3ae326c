"""Arrays that store only some of their elements."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.array import imperative, rows
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array, DType, Gradient, Rows
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import on_host, placed
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel


class _Retained(Kernel):
    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        wanted = self.settings["rows"]
        return [Rows(wanted, gradients[0][wanted], inputs[0].shape)]


class _Sparse(NDArray):
    _indices: Array

    def __repr__(self) -> str:
        return f"\n<{type(self).__name__} {'x'.join(map(str, self.shape))} @{self.context}>"

    @property
    def stored_values(self) -> NDArray:
        return NDArray(self._values.copy(), self.context)

    @property
    def stored_indices(self) -> NDArray:
        return NDArray(self._indices.copy(), self.context)

    def duplicate(self, context: Context | None = None, dtype: DType | None = None) -> NDArray:
        # Index arrays are replaced, never written to, so copies can share them.
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, entry=None, buffer=None, _version=None)
        copy.context = context or self.context
        copy._values = self._copy_of_values(copy.context, dtype)
        return copy


class RowSparseNDArray(_Sparse):
    stype = "row_sparse"

    def __init__(self, stored: Rows, context: Context) -> None:
        super().__init__(stored.values, context)
        self._indices, self.shape = stored.indices, stored.shape

    @classmethod
    def empty(cls, shape: Shape, dtype: DType, context: Context) -> Self:
        return cls(Rows(np.zeros(0, np.int64), np.zeros((0, *shape[1:]), dtype), shape), context)

    def value(self) -> Rows:
        return Rows(self._indices, self._values, self.shape)

    def dense(self) -> Array:
        return rows.densified(self.value())

    def write(self, value: rows.Value) -> None:
        self.before_write()
        stored = value if isinstance(value, Rows) else rows.nonzero_rows(value)
        values = placed(stored.values, self.context).astype(self.dtype, order="C")
        self._indices, self._values = stored.indices, values

    def clear(self) -> None:
        self.before_write()
        self._indices, self._values = self._indices[:0], self._values[:0].copy()

    def store_every_row(self) -> None:
        """Afterwards `dense` is the array's own memory."""
        if len(self._indices) < self.shape[0]:
            self._values, self._indices = self.dense(), np.arange(self.shape[0])

    def retain(self, indices: NDArray) -> RowSparseNDArray:
        wanted = row_numbers(indices, self.shape[0])
        stored = Rows(wanted, rows.gathered(self.value(), wanted), self.shape)
        result = RowSparseNDArray(stored, self.context)
        call = imperative.new_call(self.context)
        tape.record("retain", _Retained({"rows": wanted}), call, [self], [result])
        return result


class CSRNDArray(_Sparse):
    stype = "csr"

    def __init__(
        self, values: Array, indices: Array, indptr: Array, shape: Shape, context: Context
    ) -> None:
        if len(shape) != 2:
            raise MXNetError("a csr array must be a matrix, not of shape ", shape)
        super().__init__(values, context)
        self._indices, self._indptr, self.shape = indices, indptr, shape

    @classmethod
    def empty(cls, shape: Shape, dtype: DType, context: Context) -> Self:
        indptr = np.zeros(shape[0] + 1, np.int64)
        return cls(np.zeros(0, dtype), indptr[:0], indptr, shape, context)

    @property
    def stored_indptr(self) -> NDArray:
        return NDArray(self._indptr.copy(), self.context)

    def places(self) -> tuple[Array, Array]:
        """The row and the column of each stored value."""
        return np.repeat(np.arange(self.shape[0]), np.diff(self._indptr)), self._indices

    def dense(self) -> Array:
        matrix = memory.zeros(self.shape, self.dtype, self.context)
        matrix[self.places()] = self._values
        return matrix

    def write(self, value: rows.Value) -> None:
        self.before_write()
        matrix = rows.densified(value)
        row_of_each, columns = map(np.ascontiguousarray, np.nonzero(on_host(matrix != 0)))
        self._values = placed(matrix[row_of_each, columns].astype(self.dtype), self.context)
        self._indices = columns
        self._indptr = np.searchsorted(row_of_each, np.arange(self.shape[0] + 1))

    def clear(self) -> None:
        self.before_write()
        self._indices, self._values = self._indices[:0], self._values[:0].copy()
        self._indptr = np.zeros_like(self._indptr)


def retain(data: NDArray, indices: NDArray) -> RowSparseNDArray:
    if not isinstance(data, RowSparseNDArray):
        raise MXNetError(f"retain needs a row_sparse array, not one stored as '{data.stype}'")
    return data.retain(indices)


def row_numbers(ids: NDArray, row_count: int) -> Array:
    """The distinct rows that an array of any shape and dtype names, in order."""
    values = np.unique(ids.to_array())
    if len(values) and not (values[0] > -1 and values[-1].item() < row_count):
        outside = values[-1] if values[0] > -1 else values[0]
        raise MXNetError(f"there is no row {outside} in an array of {row_count} rows")
    if values.dtype.kind == "f" and len(values):
        exact_limit = 2 ** (np.finfo(values.dtype).nmant + 1)
        if values[-1].item() >= exact_limit:
            log.warn(
                f"{values.dtype} cannot hold every row id above {exact_limit}, so these may have "
                "been rounded; give the ids as int64"
            )
    return np.unique(values.astype(np.int64))
