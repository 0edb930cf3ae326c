"""Converts, moves and adds up values of any storage type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mxloom_runtime.backends.cpu.program import CpuProgram, is_plain
from mxloom_runtime.backends.numpy.summation import FEW_TERMS, sum_of_arrays
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array, Rows, Sparse, Value, stype_of
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.memory import beside, context_of, is_on_gpu, on_host, placed
from mxloom_runtime.operators.sparse import patterns

_WORTH_THREADS = 1 << 16


def stored(value: Value) -> Array:
    """The array that holds the value's numbers."""
    return value.values if isinstance(value, Sparse) else value


def densified(value: Value) -> Array:
    """May share memory with the value."""
    if not isinstance(value, Sparse):
        return value
    if isinstance(value, Rows) and len(value.indices) == value.shape[0]:
        return value.values
    dense = np.zeros(value.shape, value.dtype, like=value.values)
    dense[patterns.subscripts(value)] = value.values
    return dense


def stored_as(value: Value, stype: str) -> Value:
    """The value itself if it has this storage type. A conversion drops the zeros."""
    if stype == stype_of(value):
        return value
    if stype == "default":
        return densified(value)
    return patterns.as_rows(value) if stype == "row_sparse" else patterns.as_csr(value)


def moved(value: Value, context: Context) -> Value:
    """The value itself, or a copy in the context's memory."""
    if isinstance(value, Sparse):
        return replace(value, values=placed(value.values, context))
    return placed(value, context)


def total(values: Sequence[Value]) -> Value:
    """The sum, on the first term's device. A single term is returned itself.

    It is sparse if all terms have the same sparse storage type.
    """
    first = values[0]
    if len(values) == 1:
        return first
    context = context_of(stored(first))
    values = [moved(value, context) for value in values]
    sparse = [value for value in values if isinstance(value, Sparse)]
    if len(sparse) == len(values) and len(set(map(type, sparse))) == 1:
        return patterns.sum_of(sparse)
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
    if type(target) is type(source) is np.ndarray and target.size < _WORTH_THREADS:
        target[...] = source
        return
    if is_on_gpu(target):
        target[...] = beside(source, target) if is_on_gpu(source) else source
        return
    source = on_host(source)
    usable = target.size >= _WORTH_THREADS and is_plain(target) and is_plain(source)
    if usable and source.shape == target.shape and not np.may_share_memory(target, source):
        program = CpuProgram()
        program.add_copies(source, [target])
        program.run()
    else:
        np.copyto(target, source, casting="unsafe")


def copied(value: Value) -> Value:
    return replace(value, values=value.values.copy()) if isinstance(value, Sparse) else value.copy()


def zeros_like(value: Value) -> Value:
    return np.zeros_like(densified(value))
