"""Methods of sparse arrays that only Python has."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from mxloom._api.nd_ndarray import NDArray


class BaseSparseNDArray(NDArray):
    """What row_sparse and csr arrays share."""

    _num_aux = 1

    def check_format(self, full_check: bool = True) -> None:
        """For a call through this class. Each storage type has its own."""
        type(self).check_format(self, full_check)


class CSRMethods(BaseSparseNDArray):
    _num_aux = 2

    def asscipy(self: Any) -> Any:
        """A copy as SciPy's `csr_matrix`."""
        parts = tuple(each.asnumpy() for each in (self.data, self.indices, self.indptr))
        return import_module("scipy.sparse").csr_matrix(parts, self.shape)


# They stand between generated classes, so they must not count as subclasses that a user wrote.
BaseSparseNDArray._overrides = CSRMethods._overrides = None
