"""The plain values that operators compute on, and their element types."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mxloom_runtime.core.shapes import Shape

Array = NDArray[Any]
DType = np.dtype[Any]
DTypes = list[DType | None]


@dataclass(frozen=True)
class Rows:
    """A row_sparse value: sorted, unique int64 row indices, and the data of those rows.

    The indices are always in host memory, since they determine shapes.
    """

    indices: Array
    values: Array
    shape: Shape

    @property
    def dtype(self) -> DType:
        return self.values.dtype


@dataclass(frozen=True)
class Csr:
    """A matrix in compressed sparse row format, with sorted, distinct columns in each row.

    `indices` and `indptr` are int64, and always on the host.
    """

    indices: Array
    indptr: Array
    values: Array
    shape: Shape

    @property
    def dtype(self) -> DType:
        return self.values.dtype


Sparse = Rows | Csr
Value = Array | Rows | Csr
"""The index arrays of a sparse value are never written to, so values may share them."""
Gradient = Value | None


def stype_of(value: Value) -> str:
    return "row_sparse" if type(value) is Rows else "csr" if type(value) is Csr else "default"


def swap_last(matrices: Array) -> Array:
    """A view with each matrix transposed. NumPy 1 lacks `.mT`."""
    return matrices.swapaxes(-1, -2)
