"""A fast path for the commonest call: an overloaded operator on float32 arrays."""

from __future__ import annotations

import struct
from functools import cache, partial
from typing import Any

import numpy as np

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import NumpyNDArray
from mxloom_runtime.backends.cpu.program import FLOAT32, NUMBERS, native
from mxloom_runtime.core import profiling
from mxloom_runtime.operators import table
from mxloom_runtime.operators.formula import Elementwise
from mxloom_runtime.operators.signs import ARITHMETIC

SETTING = struct.Struct("d")


@cache
def kernel_numbers(operation: str) -> list[int | None]:
    """For two arrays, for a number on the right, and for one on the left."""
    spellings = ARITHMETIC[operation]
    names = (spellings.same_shape, spellings.scalar, spellings.reflected_scalar)
    return list(map(kernel_number, names))


def kernel_number(operator: str) -> int | None:
    kernel = table.operation(operator, {"scalar": 0}).kernel
    return NUMBERS.get(kernel.formula.cpu_name) if isinstance(kernel, Elementwise) else None


def combine(
    array: Any = None, sign: Any = None, other: Any = None, reflected: Any = False, *extra: Any
) -> Any:
    """Its arguments are unchecked. It returns `NotImplemented` to take the general path."""
    cls = type(array)
    if (
        (cls is not NDArray and cls is not NumpyNDArray)
        or type(sign) is not str
        or sign not in ARITHMETIC
        or extra
    ):
        return NotImplemented
    if profiling.is_on:
        return NotImplemented
    values, kind, is_forward = (
        array._values,
        type(other),
        reflected is False or reflected is OMITTED,
    )
    if type(values) is not np.ndarray or values.dtype is not FLOAT32 or not values.size:
        return NotImplemented
    if kind is cls and is_forward:
        number, setting, second = kernel_numbers(sign)[0], None, other._values
        if (
            type(second) is not np.ndarray
            or second.dtype is not FLOAT32
            or other.shape != array.shape
        ):
            return NotImplemented
    elif (kind is float or kind is int) and (is_forward or reflected is True):
        number, setting, second = kernel_numbers(sign)[2 - is_forward], SETTING.pack(other), None
    else:
        return NotImplemented
    if number is None:
        return NotImplemented
    result = np.empty(array.shape, FLOAT32)
    native.run_elementwise(number, values.size, setting, result, values, second)
    return cls(result, array.context)


def _by_name(sign: str, *values: Any) -> Any:
    """An operator of two arrays, called with neither `out` nor `name`."""
    if len(values) == 4 and type(values[1]) is NDArray and values[2] is values[3] is None:
        return combine(values[0], sign, values[1])
    return NotImplemented


_NUMPY_SIGNS = {
    f"_npi_{name}{suffix}": sign
    for name, sign in (
        *((s, s) for s in ("add", "subtract", "multiply")),
        ("true_divide", "divide"),
    )
    for suffix in ("", "_scalar")
}


def _in_numpy_mode(operator: Any = None, array: Any = None, other: Any = None, *extra: Any) -> Any:
    if type(operator) is not str or type(array) is not NumpyNDArray or extra:
        return NotImplemented
    return combine(array, _NUMPY_SIGNS.get(operator), other)


catalog.shortcuts["numpy.combine"] = _in_numpy_mode
catalog.shortcuts["NDArray.combine"] = catalog.shortcuts["NDArray.combine_exactly"] = combine
for _sign, _name in {"add": "add", "subtract": "sub", "multiply": "mul", "divide": "div"}.items():
    for _family in ("elemwise", "broadcast"):
        catalog.shortcuts[f"nd.{_family}_{_name}"] = partial(_by_name, _sign)
