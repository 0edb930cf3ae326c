"""Arrays that store only some of their elements."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.array import imperative
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Csr, DType, Gradient, Rows, Sparse, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.devices import present_or_host
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.memory import placed
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.rule import SparseAware
from mxloom_runtime.operators.sparse.selection import retained
from mxloom_runtime.operators.sparse.values import densified, stored_as


class _Retained(SparseAware):
    def backward(
        self,
        gradients: Sequence[Value],
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [retained(gradients[0], self.settings["rows"])]


class _Sparse(NDArray):
    _contents: Sparse | BadValueError
    was_unsorted: bool

    def __init__(self, stored: Sparse, context: Context) -> None:
        super().__init__(stored.values, context)
        self._store(replace(stored, values=self._values))
        self.shape = stored.shape

    def mark_invalid(self, cause: BadValueError) -> None:
        """Every read raises the error, until the whole array is overwritten."""
        self._contents = cause

    def take_over(self, other: _Sparse) -> None:
        """Takes the contents of a new array of its own kind, with any fault that they have."""
        self.before_write()
        self._contents, self._values = other._contents, other._values
        self.was_unsorted = other.was_unsorted

    def __repr__(self) -> str:
        return f"\n<{type(self).__name__} {'x'.join(map(str, self.shape))} @{self.context}>"

    def __getstate__(self) -> dict[str, Any]:
        """As a `.params` file, whose reader checks the indices."""
        from mxloom_runtime.array import files

        files.write(buffer := io.BytesIO(), [self])
        return {"params": buffer.getvalue(), "context": self.context}

    def __setstate__(self, state: dict[str, Any]) -> None:
        from mxloom_runtime.array import files

        (loaded,) = files.load_frombuffer(state["params"])
        if not isinstance(loaded, _Sparse) or loaded.stype != self.stype:
            raise MXNetError(f"the saved array is not stored as '{self.stype}'")
        _Sparse.__init__(self, loaded.value(), present_or_host(state["context"]))

    @property
    def stored_values(self) -> NDArray:
        return NDArray(self.value().values.copy(), self.context)

    @property
    def stored_indices(self) -> NDArray:
        return NDArray(self.value().indices.copy(), self.context)

    def _store(self, stored: Sparse) -> None:
        self._contents = stored
        self._values, self.was_unsorted = stored.values, False

    def check_format(self, full_check: bool) -> None:
        try:
            self.value()
        except BadValueError as error:
            raise MXNetError(*error.parts) from None
        if full_check and self.was_unsorted:
            raise MXNetError("the columns of each row were not given in ascending order, each once")

    def value(self) -> Sparse:
        if isinstance(self._contents, BadValueError):
            raise BadValueError("this array was made with invalid indices: ", *self._contents.parts)
        return self._contents

    def dense(self) -> Array:
        return densified(self.value())

    def write(self, value: Value) -> None:
        self.before_write()
        stored = stored_as(value, self.stype)
        assert isinstance(stored, Sparse)
        values = placed(stored.values, self.context).astype(self.dtype, order="C")
        self._store(replace(stored, values=values))

    def clear(self) -> None:
        self.write(patterns.empty(self.stype, self.shape, self.dtype))

    def duplicate(self, context: Context | None = None, dtype: DType | None = None) -> NDArray:
        context = context or self.context
        return wrap(replace(self.value(), values=self._copy_of_values(context, dtype)), context)


class RowSparseNDArray(_Sparse):
    stype = "row_sparse"

    def value(self) -> Rows:
        return cast(Rows, super().value())

    def store_every_row(self) -> None:
        """Afterwards `dense` is the array's own memory."""
        if len(self.value().indices) < self.shape[0]:
            self._store(Rows(np.arange(self.shape[0]), self.dense(), self.shape))

    def retain(self, indices: NDArray) -> RowSparseNDArray:
        wanted = row_numbers(indices, self.shape[0])
        result = RowSparseNDArray(retained(self.value(), wanted), self.context)
        call = imperative.new_call(self.context)
        tape.record("retain", _Retained({"rows": wanted}), call, [self], [result])
        return result


class CSRNDArray(_Sparse):
    stype = "csr"

    def value(self) -> Csr:
        return cast(Csr, super().value())

    @property
    def stored_indptr(self) -> NDArray:
        return NDArray(self.value().indptr.copy(), self.context)


def wrap(value: Value, context: Context) -> NDArray:
    """An array that takes over a value of any storage type."""
    if isinstance(value, Rows):
        return RowSparseNDArray(value, context)
    return CSRNDArray(value, context) if isinstance(value, Csr) else NDArray(value, context)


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
