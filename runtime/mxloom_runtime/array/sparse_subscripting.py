"""The subscripts that work on a sparse array without a dense copy of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import imperative, sparse
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Gradient, Sparse, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators.sparse import selection
from mxloom_runtime.operators.sparse.rule import SparseAware
from mxloom_runtime.operators.sparse.values import copied

Key = tuple[Any, ...]


class _Sliced(SparseAware):
    def backward(
        self,
        gradients: Sequence[Value],
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [selection.unsliced(gradients[0], self.settings["cuts"], self.settings["model"])]


def _is_whole(key: Key, array: NDArray) -> bool:
    is_full = (isinstance(part, slice) and part == slice(None) for part in key)
    return len(key) <= array.ndim and all(is_full)


def get_at(array: NDArray, key: Key) -> NDArray | None:
    """Ranges keep the storage type. So does one row of a csr matrix, which stays a matrix."""
    if _is_whole(key, array):
        return array
    if len(key) == 1 and isinstance(key[0], np.ndarray) and key[0].dtype != bool:
        return imperative.apply("take", array, NDArray(key[0], array.context), mode="raise")
    if len(key) > array.ndim or not all(isinstance(part, int | slice) for part in key):
        return None
    value = array.value()
    assert isinstance(value, Sparse)
    cuts = [slice(part, part + 1 or None) if isinstance(part, int) else part for part in key]
    result = sparse.wrap(copied(selection.sliced(value, cuts)), array.context)
    kernel = _Sliced({"cuts": cuts, "model": value})
    tape.record("indexing", kernel, imperative.new_call(array.context), [array], [result])
    dropped = [axis for axis, part in enumerate(key) if isinstance(part, int)]
    if not dropped or (array.stype == "csr" and len(key) == 1):
        return result
    return result.tostype("default").get_at(
        [0 if at in dropped else (None,) * 3 for at in range(len(key))]
    )


def assign_whole(array: NDArray, key: Key, value: NDArray | Array | float) -> bool:
    """Does `array[:] = value` if that can skip the zeros, and returns whether it did."""
    if isinstance(value, NDArray):
        is_sparse = array.stype != "default" or value.stype != "default"
        applies = is_sparse and value.shape == array.shape and _is_whole(key, array)
        if applies and value is not array:
            value.copyto(array)
        return applies
    if applies := array.stype != "default" and _is_whole(key, array) and np.array_equal(value, 0):
        array.require_writable()
        array.clear()
    return applies
