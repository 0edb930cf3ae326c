"""Sparse arrays from their parts."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.abi import types
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import CSRNDArray, RowSparseNDArray
from mxloom_runtime.core.arrays import Array, Csr, Rows
from mxloom_runtime.core.context import HOST, Context, current_context
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sparse.patterns import assembled, canonical, require_matrix

Source = NDArray | Array


class _InvalidIndicesError(BadValueError):
    pass


def _values(source: Source, dtype: str | None) -> Array:
    values = creation.array(source, HOST, dtype).dense()
    return values.reshape(values.shape or (1,))


def _positions(source: Source, what: str) -> Array:
    positions = _values(source, "int64")
    if positions.ndim != 1:
        raise BadValueError(f"{what} must be a vector, not of shape ", positions.shape)
    return positions


def from_rows(
    data: Source, indices: Source, shape: Shape | None, ctx: Context | None, dtype: str | None
) -> RowSparseNDArray:
    values, numbers = _values(data, dtype), _positions(indices, "indices")
    # Neighbours are compared, since their difference may overflow.
    if (numbers[:1] < 0).any() or (numbers[1:] <= numbers[:-1]).any():
        raise _InvalidIndicesError("row numbers must be ascending, distinct and not negative")
    needed = int(numbers.max(initial=-1)) + 1
    shape = creation.checked_shape(shape or (needed, *values.shape[1:]))
    if not values.size and not numbers.size:
        values = values.reshape(0, *shape[1:])
    if values.shape != (len(numbers), *shape[1:]) or needed > shape[0]:
        rows = f" and row numbers below {needed} do not fit shape "
        raise _InvalidIndicesError(
            f"{len(numbers)} rows with data of shape ", values.shape, rows, shape
        )
    return RowSparseNDArray(Rows(numbers, values, shape), ctx or current_context())


def from_csr(
    data: Source,
    indices: Source,
    indptr: Source,
    shape: Shape | None,
    ctx: Context | None,
    dtype: str | None,
) -> CSRNDArray:
    values = _values(data, dtype)
    columns, starts = _positions(indices, "indices"), _positions(indptr, "indptr")
    if values.shape != columns.shape:
        raise BadValueError("data has shape ", values.shape, ", but indices ", columns.shape)
    falls = (starts[1:] < starts[:-1]).any()
    if not len(starts) or starts[0] or starts[-1] != len(values) or falls:
        raise _InvalidIndicesError(
            f"indptr must rise from 0 to the number of values, {len(values)}"
        )
    if not (shape or len(columns)):
        raise BadValueError("a matrix without stored elements needs a shape")
    needed = (len(starts) - 1, int(columns.max(initial=-1)) + 1)
    shape = creation.checked_shape(shape or needed)
    require_matrix(shape)
    if shape[0] != needed[0] or shape[-1] < needed[1] or (columns < 0).any():
        raise _InvalidIndicesError("the indices do not fit shape ", shape)
    matrix = CSRNDArray(canonical(Csr(columns, starts, values, shape)), ctx or current_context())
    matrix.was_unsorted = not np.array_equal(matrix.value().indices, columns)
    return matrix


def row_sparse_array(arg1: Any, shape: Shape | None, ctx: Context | None, dtype: str | None) -> Any:
    if parts := _parts(arg1, 2, shape):
        return from_unchecked_parts("row_sparse", parts, shape, ctx, dtype or _own_dtype(arg1[0]))
    return _from_whole("row_sparse", arg1, shape, ctx, dtype)


def csr_matrix(arg1: Any, shape: Shape | None, ctx: Context | None, dtype: str | None) -> Any:
    if parts := _parts(arg1, 3, shape):
        return from_unchecked_parts("csr", parts, shape, ctx, dtype or _own_dtype(arg1[0]))
    match arg1:
        case (data, (rows, columns)) if not isinstance(rows, int | float):
            values = _values(_source(data), dtype or _own_dtype(data))
            return _from_coordinates(values, _source(rows), _source(columns), shape, ctx)
    return _from_whole("csr", arg1, shape, ctx, dtype)


def from_unchecked_parts(
    stype: str, parts: list[Source], shape: Shape | None, ctx: Context | None, dtype: str | None
) -> NDArray:
    """MXNet's programs make an array first and then ask `check_format`, so the error waits."""
    try:
        if stype == "csr":
            return from_csr(parts[0], parts[1], parts[2], shape, ctx, dtype)
        return from_rows(parts[0], parts[1], shape, ctx, dtype)
    except _InvalidIndicesError as error:
        if not shape:
            raise
        invalid = creation.zeros(shape, ctx, _values(parts[0], dtype).dtype.name, stype)
        assert isinstance(invalid, CSRNDArray | RowSparseNDArray)
        invalid.mark_invalid(error.with_traceback(None))
        return invalid


def _from_coordinates(
    values: Array, rows: Source, columns: Source, shape: Shape | None, ctx: Context | None
) -> CSRNDArray:
    places = _positions(rows, "rows"), _positions(columns, "columns")
    if any(each.shape != values.shape for each in places):
        raise BadValueError("data of shape ", values.shape, " needs a row and a column for each")
    needed = tuple(int(each.max(initial=-1)) + 1 for each in places)
    require_matrix(shape := creation.checked_shape(shape or needed))
    if np.greater(needed, shape).any() or any((each < 0).any() for each in places):
        raise BadValueError("the indices do not fit shape ", shape)
    return CSRNDArray(assembled(*places, values, shape), ctx or current_context())


def _own_dtype(source: Any) -> str | None:
    """Unlike `nd.array`, these functions keep the dtype of a host's array, as in MXNet."""
    return source.dtype.name if isinstance(source, np.ndarray) else None


def _source(value: Any) -> Any:
    try:
        return value if isinstance(value, NDArray) else types.ARRAY.convert(value)
    except types.MismatchError as error:
        raise BadValueError(f"cannot make a sparse array: {error}") from None


def _parts(value: Any, count: int, shape: Shape | None) -> list[Source] | None:
    if not isinstance(value, list | tuple) or len(value) != count or isinstance(value[0], int):
        return None
    parts = list(map(_source, value))
    # Perl has no tuples, so a list holds parts unless it could be the whole array.
    shapes = {part.shape for part in parts}
    whole = isinstance(value, list) and len(shapes) == 1 and shape in (None, (count, *min(shapes)))
    return None if whole else parts


def _from_whole(
    stype: str, value: Any, shape: Shape | None, ctx: Context | None, dtype: str | None
) -> NDArray:
    if isinstance(value, tuple) and all(isinstance(length, int) for length in value):
        result = creation.zeros(value, ctx, dtype, stype)
    else:
        result = creation.array(_source(value), ctx, dtype or _own_dtype(value)).tostype(stype)
    if shape and shape != result.shape:
        raise BadValueError("the source has shape ", result.shape, ", not ", shape)
    return result
