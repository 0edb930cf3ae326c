"""Where single iterators differ from the others in Python."""

from __future__ import annotations

import sys
from typing import Any

from mxloom._api import types
from mxloom._support.calls import call
from mxloom._support.iterators import IteratorIdioms
from mxloom._support.objects import Object

__all__ = ["ArrayIterIdioms", "FileIterIdioms", "ImageIterIdioms"]


def _without_scipy(samples: Any) -> Any:
    if isinstance(samples, dict):
        return {name: _without_scipy(each) for name, each in samples.items()}
    if "scipy.sparse" not in sys.modules:
        return samples
    is_sparse = sys.modules["scipy.sparse"].issparse
    if isinstance(samples, list) and any(map(is_sparse, samples[:64])):
        return list(map(_without_scipy, samples))
    if not is_sparse(samples):
        return samples
    from mxloom.nd import sparse

    rows = samples.tocsr()
    return sparse.from_csr(rows.data, rows.indices, rows.indptr, rows.shape)


class ArrayIterIdioms(Object):
    def _construct(self, key: str, *arguments: Any) -> None:
        super()._construct(key, *map(_without_scipy, arguments))

    def __getattr__(self, name: str) -> Any:
        """`data` and `label` are pairs of a name and an array, unless a subclass has its own."""
        if name not in ("data", "label"):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return list(call(f"NDArrayIter.named_{name}", self).items())


class FileIterIdioms(IteratorIdioms):
    """An iterator over files has one input and one label, which the getters give without a list."""

    def _part(self, name: str) -> Any:
        part = super()._part(name)
        return part[0] if isinstance(part, list) else part


class ImageIterIdioms(Object):
    def next_sample(self) -> types.EncodedSample:
        """The next label and encoded image. Raises `StopIteration` at the end of an epoch."""
        if (sample := call("BaseImageIter.next_sample", self)) is None:
            raise StopIteration
        return types.EncodedSample.adopt(sample)
