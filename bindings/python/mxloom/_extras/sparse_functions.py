"""Sparse arrays from SciPy's."""

from __future__ import annotations

from typing import Any

from mxloom._api import nd_sparse as plain
from mxloom._api.errors import InvalidValueError
from mxloom._api.nd_ndarray import array as copy_array
from mxloom._api.nd_sparse import zeros as empty
from mxloom._extras.sparse_methods import BaseSparseNDArray

__all__ = ["BaseSparseNDArray", "array", "csr_matrix", "empty"]


def csr_matrix(arg1: Any, shape: Any = None, ctx: Any = None, dtype: Any = None) -> Any:
    """A csr matrix from a tuple of data, indices and indptr, data and a tuple of rows and columns,
    a shape, or a whole matrix, which may be SciPy's.
    """
    if not hasattr(arg1, "tocsr"):
        return plain.csr_matrix(arg1, shape, ctx, dtype)
    if shape and tuple(shape) != arg1.shape:
        raise InvalidValueError(f"the source has shape {arg1.shape}, not {shape}")
    matrix = arg1.tocsr()
    parts = (matrix.data, matrix.indices, matrix.indptr)
    return plain.from_csr(*parts, matrix.shape, ctx, dtype or matrix.dtype)


def array(source_array: Any, ctx: Any = None, dtype: Any = None) -> Any:
    """A copy of a sparse array, or of a SciPy sparse matrix."""
    if isinstance(source_array, BaseSparseNDArray):
        return copy_array(source_array, ctx, dtype)
    if not hasattr(source_array, "tocsr"):
        raise InvalidValueError(f"a {type(source_array).__name__} is not sparse; use nd.array")
    return csr_matrix(source_array, None, ctx, dtype)
