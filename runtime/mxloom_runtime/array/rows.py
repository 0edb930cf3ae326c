"""Arithmetic on values that may be row_sparse, at a cost that follows their rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.back_end import back_end_of
from mxloom_runtime.backends.cpu.program import Program, is_plain
from mxloom_runtime.backends.numpy.summation import FEW_TERMS, running_dtype, sum_of_arrays
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.memory import beside, context_of, is_on_gpu, on_host, placed

Value = Array | Rows
_WORTH_THREADS = 1 << 16


def densified(value: Value) -> Array:
    if not isinstance(value, Rows):
        return value
    if len(value.indices) == value.shape[0]:
        return value.values
    dense = np.zeros(value.shape, value.values.dtype, like=value.values)
    dense[value.indices] = value.values
    return dense


def nonzero_rows(dense: Array) -> Rows:
    indices = np.flatnonzero(on_host(dense.any(axis=tuple(range(1, dense.ndim)))))
    return Rows(indices, dense[indices], dense.shape)


def gathered(rows: Rows, wanted: Array) -> Array:
    """A copy of the wanted rows, with zeros for those that are not stored."""
    result = np.zeros((len(wanted), *rows.shape[1:]), rows.values.dtype, like=rows.values)
    if len(rows.indices):
        positions = np.minimum(np.searchsorted(rows.indices, wanted), len(rows.indices) - 1)
        stored = rows.indices[positions] == wanted
        result[stored] = rows.values[positions[stored]]
    return result


def union(values: Sequence[Rows]) -> Array:
    return np.unique(np.concatenate([value.indices for value in values]))


def moved(value: Value, context: Context) -> Value:
    """The value itself, or a copy in the context's memory."""
    if isinstance(value, Rows):
        return Rows(value.indices, placed(value.values, context), value.shape)
    return placed(value, context)


def total(values: Sequence[Value]) -> Value:
    """The sum, beside the first term and row_sparse if all are. A lone term is returned itself."""
    first = values[0]
    if len(values) == 1:
        return first
    context = context_of(first.values if isinstance(first, Rows) else first)
    values = [moved(value, context) for value in values]
    sparse = [value for value in values if isinstance(value, Rows)]
    if len(sparse) == len(values):
        indices = union(sparse)
        dtype = sparse[0].values.dtype
        sums = gathered(sparse[0], indices).astype(running_dtype(dtype, len(sparse)), copy=False)
        for term in sparse[1:]:
            sums[np.searchsorted(indices, term.indices)] += term.values
        return Rows(indices, sums.astype(dtype, copy=False), sparse[0].shape)
    return _dense_total(list(map(densified, values)))


def _dense_total(terms: Sequence[Array]) -> Array:
    first = terms[0]
    back_end = back_end_of(context_of(first))
    is_worthwhile = first.size >= _WORTH_THREADS or is_on_gpu(first)
    if (
        is_worthwhile
        and len(terms) <= FEW_TERMS
        and first.dtype in back_end.dtypes
        and all(map(back_end.is_plain, terms))
        and all((term.shape, term.dtype) == (first.shape, first.dtype) for term in terms)
    ):
        program, result = back_end.program(), np.empty_like(first)
        program.add_sum(result, terms)
        program.run()
        return result
    return sum_of_arrays(terms)


def copy_into(target: Array, source: Array) -> None:
    if is_on_gpu(target):
        target[...] = beside(source, target) if is_on_gpu(source) else source
        return
    source = on_host(source)
    usable = target.size >= _WORTH_THREADS and is_plain(target) and is_plain(source)
    if usable and source.shape == target.shape and not np.may_share_memory(target, source):
        program = Program()
        program.add_copies(source, [target])
        program.run()
    else:
        np.copyto(target, source, casting="unsafe")
