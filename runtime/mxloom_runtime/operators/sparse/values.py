"""Converts, moves and adds up values of any storage type."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from mxloom_runtime.backends.cpu.program import copy, is_plain
from mxloom_runtime.backends.numpy.summation import FEW_TERMS, running_dtype, sum_of_arrays
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array, DType, Rows, Sparse, Value, stype_of
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.memory import beside, context_of, is_on_gpu, on_host, placed
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sparse import patterns

_WORTH_THREADS = 1 << 16


def stored(value: Value) -> Array:
    """The array that holds the value's numbers."""
    return value.values if isinstance(value, Sparse) else value


def with_stored(value: Value, numbers: Array) -> Value:
    """The same sparsity pattern with other numbers."""
    return replace(value, values=numbers) if isinstance(value, Sparse) else numbers


def converted(value: Value, dtype: DType) -> Value:
    """The value itself if it has this dtype."""
    return value if value.dtype == dtype else with_stored(value, stored(value).astype(dtype))


def copied(value: Value) -> Value:
    """A broadcast view stays a broadcast view."""
    if type(value) is np.ndarray and value.size >= _WORTH_THREADS and is_plain(value):
        copy(value, result := np.empty_like(value))
        return result
    numbers = stored(value)
    if type(numbers) is np.ndarray and not numbers.flags.writeable and 0 in numbers.strides:
        distinct = tuple(slice(None if stride else 1) for stride in numbers.strides)
        return with_stored(value, np.broadcast_to(numbers[distinct].copy(), numbers.shape))
    return with_stored(value, numbers.copy())


def zeros_like(value: Value) -> Value:
    if not isinstance(value, Sparse):
        return np.zeros_like(value)
    empty = patterns.empty(stype_of(value), value.shape, value.dtype)
    return moved(empty, context_of(value.values))


def reshaped(value: Value, shape: Shape) -> Value:
    """Dense, unless the shape stays or a row_sparse value keeps its rows."""
    if value.shape == shape:
        return value
    if isinstance(value, Rows) and value.shape[:1] == shape[:1]:
        return Rows(value.indices, value.values.reshape(len(value.indices), *shape[1:]), shape)
    return densified(value).reshape(shape)


def entries_at(value: Value, pattern: Sparse) -> Array:
    """The entries of the broadcast value that the pattern stores, in the pattern's order."""
    if isinstance(value, Sparse) and value.shape == pattern.shape:
        alike = stored_as(value, stype_of(pattern))
        assert isinstance(alike, Sparse)
        if patterns.is_shared(alike, pattern):
            return alike.values
        return patterns.gathered(alike, patterns.keys_of(pattern))
    if isinstance(value, Rows) and isinstance(pattern, Rows) and _same_rows(value, pattern):
        return np.broadcast_to(patterns.gathered(value, pattern.indices), pattern.values.shape)
    entries: Array = np.broadcast_to(densified(value), pattern.shape)[patterns.subscripts(pattern)]
    return entries


def _same_rows(first: Rows, second: Rows) -> bool:
    return (len(first.shape), first.shape[0]) == (len(second.shape), second.shape[0])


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
    numbers = placed(stored(value), context)
    return value if numbers is stored(value) else with_stored(value, numbers)


def total(values: Sequence[Value]) -> Value:
    """The sum, on the first term's device. A single term is returned itself.

    It is sparse if all terms have the same sparse storage type.
    """
    first = values[0]
    if len(values) == 1:
        return first
    if all(type(value) is np.ndarray for value in values):
        return _dense_total(cast(Sequence[Array], values))
    context = context_of(stored(first))
    values = [moved(value, context) for value in values]
    sparse = [value for value in values if isinstance(value, Sparse)]
    dense = [value for value in values if not isinstance(value, Sparse)]
    if not sparse:
        return _dense_total(dense)
    if not dense and len(set(map(type, sparse))) == 1:
        return patterns.sum_of(sparse)
    sums = np.zeros(first.shape, running_dtype(first.dtype, len(values)), like=stored(first))
    for value in values:
        add_into(sums, value)
    return sums.astype(first.dtype, copy=False)


def add_into(target: Array, value: Value) -> None:
    """The value is on the target's device."""
    if isinstance(value, Sparse):
        target[patterns.subscripts(value)] += value.values
    else:
        target += value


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


def copy_into(target: Array, source: Value) -> None:
    if type(target) is np.ndarray and type(source) is np.ndarray:
        _copy_on_host(target, source)
        return
    if isinstance(source, Sparse):
        # Copied first, since the source may be a view of the target.
        entries = beside(source.values, target).astype(target.dtype)
        target.fill(0)
        target[patterns.subscripts(source)] = entries
        return
    if is_on_gpu(target):
        target[...] = beside(source, target) if is_on_gpu(source) else source
        return
    _copy_on_host(target, on_host(source))


def _copy_on_host(target: Array, source: Array) -> None:
    usable = target.size >= _WORTH_THREADS and is_plain(target) and is_plain(source)
    if usable and source.shape == target.shape and not np.may_share_memory(target, source):
        copy(source, target)
    else:
        target[...] = source
