"""The parts of a sparse array: -1 is its values, and the others are its index arrays."""

from __future__ import annotations

from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from mxloom_runtime.array import sparse_creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import CSRNDArray, RowSparseNDArray
from mxloom_runtime.core.arrays import Array, Csr, Rows
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.libmxnet import codes

_VALUES = -1
_arrived: WeakKeyDictionary[NDArray, dict[int, Array]] = WeakKeyDictionary()
"""A caller fills an array one part at a time, and the runtime holds only consistent ones."""


def _parts(array: NDArray, wanted: int) -> dict[int, Array]:
    value = array.value()
    if isinstance(value, Rows):
        parts = {_VALUES: value.values, 0: value.indices}
    elif isinstance(value, Csr):
        parts = {_VALUES: value.values, 0: value.indptr, 1: value.indices}
    else:
        parts = {_VALUES: value}
    if wanted not in parts:
        raise MXNetError(f"an array that is stored as '{array.stype}' has no part {wanted}")
    return parts


def part_of(array: NDArray, part: int = _VALUES) -> NDArray:
    return NDArray(_parts(array, part)[part].copy(), array.context)


def index_dtype(array: NDArray, part: int) -> int:
    return codes.dtype_code(_parts(array, part)[part].dtype)


def check_format(array: NDArray, in_full: bool) -> None:
    if isinstance(array, CSRNDArray | RowSparseNDArray):
        array.check_format(in_full)


def copy_part(target: NDArray, source: NDArray, part: int) -> None:
    if not isinstance(target, CSRNDArray | RowSparseNDArray):
        part_of(source, part).copyto(target)
        return
    present, arrived = _parts(target, part), _arrived.setdefault(target, {})
    arrived[part] = np.array(source.to_array())
    if arrived.keys() == present.keys():
        target.take_over(_assembled(target, _arrived.pop(target)))
        return
    # One part may also be replaced alone, if it fits the others.
    with suppress(BadValueError):
        target.write(_assembled(target, present | arrived).value())


def _assembled(model: NDArray, parts: dict[int, Array]) -> CSRNDArray | RowSparseNDArray:
    ordered: list[NDArray | Array] = [parts[at] for at in (_VALUES, 1, 0) if at in parts]
    like = (model.shape, model.context, model.dtype.name)
    result = sparse_creation.from_unchecked_parts(model.stype, ordered, *like)
    assert isinstance(result, CSRNDArray | RowSparseNDArray)
    return result
