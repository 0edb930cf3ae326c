"""Fast paths for the commonest views of an array that is not being recorded."""

from __future__ import annotations

import math
from typing import Any

from numpy import ndarray

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.limits import MAX_RANK
from mxloom_runtime.core.scope import Scope

_BOUNDS = (int, type(None))
_RANGES = {(start, stop, type(None)) for start in _BOUNDS for stop in _BOUNDS}


def _is_plain(scope: Scope | None, array: Any) -> bool:
    if type(array) is not NDArray or type(array._values) is not ndarray or not array._values.size:
        return False
    return not (scope and scope.recording and array.entry)


def _rows(scope: Scope | None, array: Any = None, subscripts: Any = None, *extra: Any) -> Any:
    """One row of a matrix or of more axes, or a range of rows."""
    if extra or type(subscripts) is not list or len(subscripts) != 1 or not _is_plain(scope, array):
        return NotImplemented
    key: Any = subscripts[0]
    values, shape = array._values, array.shape
    if type(key) is int and len(shape) > 1 and -shape[0] <= key < shape[0]:
        start = key % shape[0]
    elif shape and type(key) in (tuple, list) and tuple(map(type, key)) in _RANGES:
        key = slice(key[0], key[1])
        start, stop, _ = key.indices(shape[0])
        if start >= stop:
            return NotImplemented
    else:
        return NotImplemented
    return array.view(values[key], start * (values.size // shape[0]))


def _reshaped(
    scope: Scope | None, array: Any = None, shape: Any = None, reverse: Any = False, *extra: Any
) -> Any:
    """To lengths that are positive, but for one -1."""
    if extra or type(shape) not in (tuple, list) or not _is_plain(scope, array):
        return NotImplemented
    if (reverse is not False and reverse is not OMITTED) or set(map(type, shape)) != {int}:
        return NotImplemented
    size, known = array._values.size, math.prod(shape)
    if min(shape) > 0:
        fits = known == size
    else:
        fits = min(shape) == -1 and known < 0 and shape.count(-1) == 1 and not size % known
    if not fits or len(shape) > MAX_RANK:
        return NotImplemented
    return array.view(array._values.reshape(shape), 0)


catalog.shortcuts["NDArray.get_at"] = _rows
catalog.shortcuts["NDArray.reshape"] = _reshaped
