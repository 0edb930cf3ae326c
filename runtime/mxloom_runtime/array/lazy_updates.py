"""Updates that touch only the rows that a row_sparse gradient lists."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import RowSparseNDArray
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.kernel import Kernel


def writable(array: NDArray) -> Array:
    """The memory of a weight or a state, for an update to change in place."""
    array.before_write()
    if isinstance(array, RowSparseNDArray):
        array.store_every_row()
    return array.dense()


def update_rows(kernel: Kernel, whole: Sequence[Array], gradient: Rows, call: Call) -> None:
    """`whole` is the weight, and then its states."""
    rows, *states = (values[gradient.indices] for values in whole)
    (rows,) = eager.forward(kernel, [rows, gradient.values, *states], call)
    for values, part in zip(whole, [rows, *states], strict=True):
        values[gradient.indices] = part
