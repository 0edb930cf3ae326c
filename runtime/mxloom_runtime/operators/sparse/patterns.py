"""Sparsity patterns: which entries a value stores.

An entry is a row of a row_sparse value, or an element of a csr one. Its key is the row number, or
the element's position in the flattened matrix. Both formats keep their keys sorted and distinct,
so the same code serves both. Keys are on the host, and the numbers stay on their device.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mxloom_runtime.backends.numpy.summation import running_dtype, scattered
from mxloom_runtime.core.arrays import Array, Csr, DType, Rows, Sparse, Value
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import on_host
from mxloom_runtime.core.shapes import Shape

SameFormat = TypeVar("SameFormat", bound=Sparse)


def empty(stype: str, shape: Shape, dtype: DType) -> Sparse:
    """A sparse value in host memory with no stored entries."""
    nothing = np.zeros(0, np.int64)
    if stype == "row_sparse":
        _require_rows(shape)
        return Rows(nothing, np.zeros((0, *shape[1:]), dtype), shape)
    return from_coordinates(nothing, nothing, np.zeros(0, dtype), shape)


def _require_rows(shape: Shape) -> None:
    if not shape:
        raise MXNetError("a row_sparse array needs at least one axis")


def require_matrix(shape: Shape) -> None:
    if len(shape) != 2:
        raise MXNetError("a csr array must be a matrix, not of shape ", shape)


def from_coordinates(rows: Array, columns: Array, values: Array, shape: Shape) -> Csr:
    """The coordinates are distinct, and in row-major order."""
    require_matrix(shape)
    indptr = np.searchsorted(rows, np.arange(shape[0] + 1))
    return Csr(np.ascontiguousarray(columns), indptr, values, shape)


def assembled(rows: Array, columns: Array, values: Array, shape: Shape) -> Csr:
    """The coordinates may come in any order. Values with the same coordinates are added up."""
    keys = rows * shape[1] + columns
    if (np.diff(keys) <= 0).any():
        keys, positions = np.unique(keys, return_inverse=True)
        rows, columns = np.divmod(keys, shape[1])
        values = scattered(keys.shape, positions, values)
    return from_coordinates(rows, columns, values, shape)


def canonical(matrix: Csr) -> Csr:
    """Sorts and merges the columns of a user's matrix, which may be unsorted or repeated."""
    return assembled(row_of_each(matrix), matrix.indices, matrix.values, matrix.shape)


def row_of_each(matrix: Csr) -> Array:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def subscripts(value: Sparse) -> tuple[Array, ...]:
    """The index that selects the stored entries from a dense array."""
    return (value.indices,) if isinstance(value, Rows) else (row_of_each(value), value.indices)


def keys_of(value: Sparse) -> Array:
    if isinstance(value, Rows):
        return value.indices
    keys: Array = row_of_each(value) * value.shape[1] + value.indices
    return keys


def with_entries(model: SameFormat, keys: Array, values: Array) -> SameFormat:
    """A value of the model's format and shape that stores these entries."""
    result: Sparse
    if isinstance(model, Rows):
        result = Rows(keys, values, model.shape)
    else:
        rows, columns = np.divmod(keys, model.shape[1])
        result = from_coordinates(rows, columns, values, model.shape)
    return result  # type: ignore[return-value]


def is_shared(first: Sparse, second: Sparse) -> bool:
    """Whether they share their index arrays, as a unary operator's input and output do."""
    same_starts = getattr(first, "indptr", None) is getattr(second, "indptr", None)
    return same_starts and first.indices is second.indices


def union(values: Sequence[Sparse]) -> Array:
    """The keys that any of the values stores."""
    return np.unique(np.concatenate([keys_of(value) for value in values]))


def gathered(value: Sparse, wanted: Array) -> Array:
    """A copy of the entries with these keys, with zeros for those that are not stored."""
    keys = keys_of(value)
    result = np.zeros((len(wanted), *value.values.shape[1:]), value.dtype, like=value.values)
    if len(keys):
        positions = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        found = keys[positions] == wanted
        result[found] = value.values[positions[found]]
    return result


def sum_of(terms: Sequence[SameFormat]) -> SameFormat:
    first, keys = terms[0], union(terms)
    sums = gathered(first, keys).astype(running_dtype(first.dtype, len(terms)), copy=False)
    for term in terms[1:]:
        sums[np.searchsorted(keys, keys_of(term))] += term.values
    return with_entries(first, keys, sums.astype(first.dtype, copy=False))


def _nonzero_along_first_axis(values: Array) -> Array:
    return np.flatnonzero(on_host((values != 0).any(axis=tuple(range(1, values.ndim)))))


def without_zeros(matrix: Csr) -> Csr:
    kept = _nonzero_along_first_axis(matrix.values)
    indptr = np.searchsorted(kept, matrix.indptr)
    return Csr(matrix.indices[kept], indptr, matrix.values[kept], matrix.shape)


def as_rows(value: Value) -> Rows:
    if isinstance(value, Rows):
        return value
    if not isinstance(value, Csr):
        _require_rows(value.shape)
        indices = _nonzero_along_first_axis(value)
        return Rows(indices, value[indices], value.shape)
    value = without_zeros(value)
    indices, positions = np.unique(row_of_each(value), return_inverse=True)
    rows = np.zeros((len(indices), value.shape[1]), value.dtype, like=value.values)
    rows[positions, value.indices] = value.values
    return Rows(indices, rows, value.shape)


def as_csr(value: Value) -> Csr:
    if isinstance(value, Csr):
        return value
    require_matrix(value.shape)
    block = value.values if isinstance(value, Rows) else value
    positions, columns = np.nonzero(on_host(block != 0))
    rows = value.indices[positions] if isinstance(value, Rows) else positions
    return from_coordinates(rows, columns, block[positions, columns], value.shape)
