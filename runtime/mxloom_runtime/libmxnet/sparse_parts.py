"""The parts of a sparse array: -1 is its values, and the others are its index arrays."""

from __future__ import annotations

from weakref import WeakKeyDictionary

import numpy as np

from mxloom_runtime.array import sparse_creation
from mxloom_runtime.array.ndarray import NDArray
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


def check_format(array: NDArray) -> None:
    if array in _arrived:
        _assembled(array, _parts(array, _VALUES) | _arrived[array])


def copy_part(target: NDArray, source: NDArray, part: int) -> None:
    if target.stype == "default":
        part_of(source, part).copyto(target)
        return
    present, arrived = _parts(target, part), _arrived.setdefault(target, {})
    arrived[part] = np.array(source.to_array())
    is_last = arrived.keys() == present.keys()
    if is_last:
        del _arrived[target]
    try:
        target.write(_assembled(target, present | arrived).value())
    except BadValueError:
        if is_last:
            raise


def _assembled(model: NDArray, parts: dict[int, Array]) -> NDArray:
    like = (model.shape, model.context, model.dtype.name)
    if model.stype == "csr":
        return sparse_creation.from_csr(parts[_VALUES], parts[1], parts[0], *like)
    return sparse_creation.from_rows(parts[_VALUES], parts[0], *like)
