"""Arithmetic on values that may be row_sparse, at a cost that follows their rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.compiled.program import Program, is_plain
from mxloom_runtime.kernels.base import Array, Rows

Value = Array | Rows
_WORTH_THREADS = 1 << 16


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
    return _dense_total(list(map(densified, values)))


def _dense_total(terms: Sequence[Array]) -> Array:
    first, *others = terms
    if first.size >= _WORTH_THREADS and all(
        is_plain(term) and term.shape == first.shape for term in terms
    ):
        program, result = Program(), np.empty_like(first)
        program.add_sum(result, terms)
        program.run()
        return result
    result = first + others[0]
    for term in others[1:]:
        result += term
    return result


def copy_into(target: Array, source: Array) -> None:
    usable = target.size >= _WORTH_THREADS and is_plain(target) and is_plain(source)
    if usable and source.shape == target.shape and not np.may_share_memory(target, source):
        program = Program()
        program.add_copies(source, [target])
        program.run()
    else:
        np.copyto(target, source, casting="unsafe")
