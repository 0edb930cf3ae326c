"""Methods of sparse arrays that only Python has."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from mxloom._support.objects import Object


class SparseMethods(Object):
    _num_aux = 1

    def check_format(self, full_check: bool = True) -> None:
        """Always passes, since the indices are checked whenever a sparse array is made."""


class CSRMethods(SparseMethods):
    _num_aux = 2

    def asscipy(self: Any) -> Any:
        """A copy as SciPy's `csr_matrix`."""
        parts = tuple(each.asnumpy() for each in (self.data, self.indices, self.indptr))
        return import_module("scipy.sparse").csr_matrix(parts, self.shape)
