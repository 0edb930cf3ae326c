"""Dense and row-sparse values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Tensor:
    values: Array
    """The dense values, with zeros for absent rows."""
    rows: frozenset[int] | None = None
    """The stored rows of a row-sparse value."""

    @property
    def sparse(self) -> bool:
        return self.rows is not None


def total(tensors: Sequence[Tensor]) -> Tensor:
    values = np.sum([tensor.values for tensor in tensors], axis=0)
    if not tensors[0].sparse:
        return Tensor(values)
    return Tensor(values, frozenset(row for tensor in tensors for row in tensor.rows or ()))


def only_rows(values: Array, rows: Sequence[int]) -> Tensor:
    kept = np.zeros_like(values)
    kept[list(rows)] = values[list(rows)]
    return Tensor(kept, frozenset(rows))


def mean(arrays: Sequence[Array]) -> Array:
    return np.asarray(np.mean(arrays, axis=0))
