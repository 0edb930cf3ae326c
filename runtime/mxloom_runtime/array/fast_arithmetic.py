"""Fast paths for the commonest calls: arithmetic on float32 arrays, and reading a shape."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from numpy import empty, ndarray

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.array import arithmetic, prepared_calls
from mxloom_runtime.array.numpy_array import NumpyNDArray
from mxloom_runtime.array.prepared_calls import DENSE
from mxloom_runtime.backends.cpu.program import FLOAT32, NUMBERS, native
from mxloom_runtime.core import profiling
from mxloom_runtime.core.scope import OUTERMOST, Scope
from mxloom_runtime.operators import table
from mxloom_runtime.operators.formula import Elementwise
from mxloom_runtime.operators.signs import ARITHMETIC

SETTING = struct.Struct("d")
_new, _run_elementwise = object.__new__, native.run_elementwise


@cache
def kernel_numbers(sign: str) -> Sequence[int | None]:
    """For two arrays, for a number on the right, and for one on the left."""
    spellings = ARITHMETIC[sign]
    names = (spellings.same_shape, spellings.scalar, spellings.reflected_scalar)
    return list(map(kernel_number, names))


def kernel_number(operator: str) -> int | None:
    kernel = table.operation(operator, {"scalar": 0}).kernel
    return NUMBERS.get(kernel.formula.cpu_name) if isinstance(kernel, Elementwise) else None


def combine(
    scope: Scope | None,
    array: Any = None,
    sign: Any = None,
    other: Any = None,
    reflected: Any = False,
    *extra: Any,
) -> Any:
    """Its arguments are unchecked. It returns `NotImplemented` to take the general path."""
    cls, kind = type(array), type(other)
    if cls not in DENSE or type(sign) is not str or sign not in ARITHMETIC or extra:
        return NotImplemented
    values, shape = array._values, array.shape
    if type(values) is not ndarray or values.dtype is not FLOAT32 or not (size := values.size):
        return NotImplemented
    is_forward = reflected is False or reflected is OMITTED
    if kind is cls and is_forward:
        if other.shape != shape or (scope and scope.recording):
            return _as_operator(scope, sign, array, other)
        number, setting, second = kernel_numbers(sign)[0], None, other._values
        if type(second) is not ndarray or second.dtype is not FLOAT32:
            return NotImplemented
    elif (kind is float or kind is int) and (is_forward or reflected is True):
        if scope and scope.recording and array.entry:
            return _as_operator(scope, sign, *((array, other) if is_forward else (other, array)))
        number, setting, second = kernel_numbers(sign)[2 - is_forward], SETTING.pack(other), None
    else:
        return NotImplemented
    if number is None or profiling.is_on:
        return NotImplemented
    # Not through `__init__`, whose checks hold already and cost as much as the rest.
    result = _new(cls)
    result._values = output = empty(shape, FLOAT32)
    result.context, result.shape = array.context, shape
    _run_elementwise(number, size, setting, output, values, second)
    return result


def _as_operator(scope: Scope | None, sign: str, left: Any, right: Any) -> Any:
    operation, inputs = arithmetic.as_operator(sign, left, right)
    return prepared_calls.run(operation, inputs, scope or OUTERMOST) or NotImplemented


def _attribute(name: str, _: Scope | None, array: Any = None, *extra: Any) -> Any:
    return getattr(array, name) if type(array) in DENSE and not extra else NotImplemented


_NUMPY_SIGNS = {
    f"_npi_{name}{suffix}": sign
    for name, sign in (
        *((s, s) for s in ("add", "subtract", "multiply")),
        ("true_divide", "divide"),
    )
    for suffix in ("", "_scalar")
}


def _in_numpy_mode(
    scope: Scope | None, operator: Any = None, array: Any = None, other: Any = None, *extra: Any
) -> Any:
    if type(operator) is not str or type(array) is not NumpyNDArray or extra:
        return NotImplemented
    # The general path records NumPy's own operator, and promotes as it does.
    if (scope and scope.recording) or (type(other) is NumpyNDArray and other.shape != array.shape):
        return NotImplemented
    return combine(scope, array, _NUMPY_SIGNS.get(operator), other)


for _name in ("shape", "size", "ndim", "context"):
    catalog.shortcuts[f"NDArray.{_name}"] = partial(_attribute, _name)
catalog.shortcuts["numpy.combine"] = _in_numpy_mode
catalog.shortcuts["NDArray.combine"] = catalog.shortcuts["NDArray.combine_exactly"] = combine
