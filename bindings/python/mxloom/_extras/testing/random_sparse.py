"""Random arrays of any storage type, with values between 0 and 1."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mxloom import Context, nd
from mxloom._extras.testing.comparing import assign_each

__all__ = [
    "create_sparse_array",
    "create_sparse_array_zd",
    "rand_ndarray",
    "rand_sparse_ndarray",
    "shuffle_csr_column_indices",
]


def shuffle_csr_column_indices(csr: Any) -> None:
    """Reorders the columns within each row of a SciPy matrix, in place."""
    for start, stop in pairwise(csr.indptr):
        np.random.shuffle(csr.indices[start:stop])


def _power_law_positions(rows: int, columns: int, count: int) -> Any:
    """Every row has an entry, and each has twice as many as the one before while they last."""
    if count < 2 * rows:
        raise ValueError(f"a power law over {rows} rows needs {2 * rows} entries, not {count}")
    lengths, left = np.ones(rows, np.int64), count - rows
    for row in range(rows):
        extra = min(min(2 ** min(row + 1, 62), columns) - 1, left)
        lengths[row] += extra
        left -= extra
    return np.concatenate([row * columns + np.arange(n) for row, n in enumerate(lengths)])


def _csr_structure(shape: Sequence[int], density: float, distribution: str) -> tuple[Any, Any]:
    rows, columns = shape
    if not 0 <= density <= 1:
        raise ValueError(f"a density is between 0 and 1, not {density}")
    if distribution == "powerlaw":
        positions = _power_law_positions(rows, columns, int(rows * columns * density))
    elif distribution == "uniform":
        generator = np.random.default_rng(np.random.randint(2**31))
        count = round(rows * columns * density)
        positions = np.sort(generator.choice(rows * columns, count, replace=False))
    else:
        raise ValueError(f"the distribution is 'uniform' or 'powerlaw', not {distribution!r}")
    return np.searchsorted(positions, np.arange(rows + 1) * columns), positions % max(columns, 1)


def rand_sparse_ndarray(
    shape: Sequence[int],
    stype: str,
    density: float | None = None,
    dtype: Any = None,
    distribution: str | None = None,
    data_init: float | None = None,
    rsp_indices: Any = None,
    modifier_func: Callable[[Any], Any] | None = None,
    shuffle_csr_indices: bool = False,
    ctx: Context | None = None,
) -> tuple[Any, tuple[Any, ...]]:
    """An array and its parts: values and rows for row_sparse; indptr, columns and values for csr.

    Args:
        data_init: The value of every stored element.
        rsp_indices: The rows to store.
        modifier_func: Is applied to each value of a row_sparse array.
        shuffle_csr_indices: Hands each row's columns to `csr_matrix` out of order.
    """
    density = np.random.rand() if density is None else density
    dtype = dtype or np.float32

    def values(*lengths: int) -> Any:
        drawn = np.random.rand(*lengths) if data_init is None else np.full(lengths, data_init)
        return drawn.astype(dtype)

    if stype == "row_sparse":
        if distribution not in (None, "uniform"):
            raise AssertionError(f"row_sparse arrays have no distribution {distribution!r}")
        if rsp_indices is None:
            rsp_indices = np.flatnonzero(np.random.rand(shape[0]) < density)
        rows = np.asarray(rsp_indices, np.int64)
        stored = assign_each(values(len(rows), *shape[1:]), modifier_func).astype(dtype)
        return nd.sparse.from_rows(stored, rows, shape, ctx, dtype), (stored, rows)
    if stype != "csr":
        raise AssertionError(f"the storage type is 'row_sparse' or 'csr', not {stype!r}")
    indptr, columns = _csr_structure(shape, density, distribution or "uniform")
    for start, stop in pairwise(indptr) if shuffle_csr_indices else ():
        np.random.shuffle(columns[start:stop])
    matrix = nd.sparse.csr_matrix((values(len(columns)), columns, indptr), shape, ctx, dtype)
    return matrix, (matrix.indptr, matrix.indices, matrix.data)


def rand_ndarray(
    shape: Sequence[int],
    stype: str = "default",
    density: float | None = None,
    dtype: Any = None,
    modifier_func: Callable[[Any], Any] | None = None,
    shuffle_csr_indices: bool = False,
    distribution: str | None = None,
    ctx: Context | None = None,
) -> Any:
    """A sparse array as from `rand_sparse_ndarray`, or a dense one of standard normal values."""
    if stype == "default":
        return nd.array(np.random.standard_normal(shape).astype(np.float32), ctx, dtype)
    settings = (distribution, None, None, modifier_func, shuffle_csr_indices, ctx)
    return rand_sparse_ndarray(shape, stype, density, dtype, *settings)[0]


def create_sparse_array(
    shape: Sequence[int],
    stype: str,
    data_init: float | None = None,
    rsp_indices: Any = None,
    dtype: Any = None,
    modifier_func: Callable[[Any], Any] | None = None,
    density: float = 0.5,
    shuffle_csr_indices: bool = False,
) -> Any:
    """The array of `rand_sparse_ndarray`. The rows may be given in any order."""
    rows = None if rsp_indices is None else np.sort(rsp_indices)
    settings = (data_init, rows, modifier_func, shuffle_csr_indices)
    return rand_sparse_ndarray(shape, stype, density, dtype, None, *settings)[0]


def create_sparse_array_zd(
    shape: Sequence[int],
    stype: str,
    density: float,
    data_init: float | None = None,
    rsp_indices: Any = None,
    dtype: Any = None,
    modifier_func: Callable[[Any], Any] | None = None,
    shuffle_csr_indices: bool = False,
) -> Any:
    """Like `create_sparse_array`, but a row_sparse array stores only the rows that are given."""
    density = 0 if stype == "row_sparse" else density
    settings = (dtype, modifier_func, density, shuffle_csr_indices)
    return create_sparse_array(shape, stype, data_init, rsp_indices, *settings)
