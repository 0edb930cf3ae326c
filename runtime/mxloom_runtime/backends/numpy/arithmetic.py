"""The operations of the formula language that NumPy lacks, or defines differently from C."""

from __future__ import annotations

import functools
import importlib
import math
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array

Value = Any
"""An array or a number."""

_PROMOTIONS: dict[DType, DType] = {
    np.dtype(np.bool_): np.dtype(np.int32),
    np.dtype(np.uint8): np.dtype(np.int32),
    np.dtype(np.int8): np.dtype(np.int32),
    np.dtype(np.float16): np.dtype(np.float32),
}


def promoted_dtype(dtype: DType) -> DType:
    return _PROMOTIONS.get(dtype, dtype)


def promote(array: Array) -> Array:
    """The array in the dtype that arithmetic uses: narrow dtypes are promoted, as in C."""
    wider = _PROMOTIONS.get(array.dtype)
    return array if wider is None else array.astype(wider)


def narrow(value: Value, dtype: DType) -> Array:
    return as_array(value).astype(dtype, copy=False)


def cast(number: float, dtype: DType) -> Value:
    """A scalar setting, converted to this dtype."""
    if dtype.kind == "f":
        return number
    if dtype.kind == "b":
        return int(bool(number))
    if not (math.isfinite(number) and -(2**63) <= number < 2**63):
        raise MXNetError(f"{number} cannot be converted to {dtype}")
    return np.int64(number).astype(dtype).item()


def indicator(condition: Value) -> Value:
    """1 where the condition holds and 0 elsewhere, in a dtype that causes no promotion."""
    return as_array(condition).view(np.int8)


def divide(dividend: Value, divisor: Value) -> Value:
    """Integers are rounded towards zero, and an integer divided by zero is zero."""
    if np.result_type(dividend, divisor).kind == "f":
        return np.divide(dividend, divisor)
    floor = np.floor_divide(dividend, divisor)
    return floor + ((floor < 0) & (floor * divisor != dividend))


def power(base: Value, exponent: Value) -> Value:
    """Unlike NumPy's, allows a negative power of an integer."""
    dtype = np.result_type(base, exponent)
    if dtype.kind == "f":
        return np.power(base, exponent)
    if isinstance(exponent, int):
        return np.float_power(base, exponent) if exponent < 0 else np.power(base, exponent)
    fractions = np.float_power(base, np.minimum(exponent, 0)).astype(dtype)
    return np.where(exponent < 0, fractions, np.power(base, np.maximum(exponent, 0)))


def limit(value: Value, bound: Value) -> Value:
    """Clip to plus or minus `bound`, unless that is zero or less."""
    return np.clip(value, -bound, bound) if bound > 0 else value


@functools.cache
def special() -> Any:
    """SciPy's special functions, imported lazily because the import is slow."""
    return importlib.import_module("scipy.special")
