"""Arithmetic on values that may be row_sparse, at a cost that follows their rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.kernels.base import Array, Rows

Value = Array | Rows


def densified(value: Value) -> Array:
    if not isinstance(value, Rows):
        return value
    if len(value.indices) == value.shape[0]:
        return value.values
    dense = np.zeros(value.shape, value.values.dtype)
    dense[value.indices] = value.values
    return dense


def nonzero_rows(dense: Array) -> Rows:
    indices = np.flatnonzero(dense.any(axis=tuple(range(1, dense.ndim))))
    return Rows(indices, dense[indices], dense.shape)


def gathered(rows: Rows, wanted: Array) -> Array:
    """A copy of the wanted rows, with zeros for those that are not stored."""
    result = np.zeros((len(wanted), *rows.shape[1:]), rows.values.dtype)
    if len(rows.indices):
        positions = np.minimum(np.searchsorted(rows.indices, wanted), len(rows.indices) - 1)
        stored = rows.indices[positions] == wanted
        result[stored] = rows.values[positions[stored]]
    return result


def union(values: Sequence[Rows]) -> Array:
    return np.unique(np.concatenate([value.indices for value in values]))


def total(values: Sequence[Value]) -> Value:
    """The sum, which is row_sparse if all terms are. A lone term is returned itself."""
    if len(values) == 1:
        return values[0]
    sparse = [value for value in values if isinstance(value, Rows)]
    if len(sparse) == len(values):
        indices = union(sparse)
        summed = gathered(sparse[0], indices)
        for term in sparse[1:]:
            summed[np.searchsorted(indices, term.indices)] += term.values
        return Rows(indices, summed, sparse[0].shape)
    result: Array = densified(values[0]) + densified(values[1])
    for value in values[2:]:
        result += densified(value)
    return result
