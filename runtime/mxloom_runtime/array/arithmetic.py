"""Arithmetic between arrays and numbers."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError, BadValueError
from mxloom_runtime.core.memory import on_host
from mxloom_runtime.operators import table
from mxloom_runtime.operators.exact_scalars import COMPARISONS, working_dtype
from mxloom_runtime.operators.signs import ARITHMETIC
from mxloom_runtime.operators.sparse.values import stored
from mxloom_runtime.operators.table import Operation

_SPARSE_SIGNS = ("add", "subtract", "multiply")


def _exact(operand: NDArray | float, other: NDArray | float) -> NDArray | float:
    """An operator's scalar is a float64, which would round a large integer."""
    is_large = isinstance(operand, int) and abs(operand) > 2**53
    if is_large and isinstance(other, NDArray) and other.dtype == np.int64:
        return NDArray(np.array([operand], np.int64), other.context)
    return operand


def combine(operation: str, lhs: NDArray | float, rhs: NDArray | float) -> NDArray:
    return imperative.run(*as_operator(operation, lhs, rhs))[0]


def as_operator(
    operation: str, lhs: NDArray | float, rhs: NDArray | float
) -> tuple[Operation, list[NDArray]]:
    spellings = ARITHMETIC[operation]
    lhs, rhs = _exact(lhs, rhs), _exact(rhs, lhs)
    if isinstance(lhs, NDArray) and isinstance(rhs, NDArray):
        # As in MXNet, two operands stay sparse only for these operators and a sparse left one.
        is_plain = rhs.stype == "default" or (lhs.stype != "default" and operation in _SPARSE_SIGNS)
        is_elementwise = lhs.shape == rhs.shape and is_plain
        name = spellings.same_shape if is_elementwise else spellings.broadcasting
        return table.operation(name, {}), [lhs, rhs]
    if isinstance(lhs, NDArray):
        return table.operation(spellings.scalar, {"scalar": rhs}), [lhs]
    if isinstance(rhs, NDArray):
        return table.operation(spellings.reflected_scalar, {"scalar": lhs}), [rhs]
    raise BadTypeError(f"one operand of {operation} must be an array")


def combine_exactly(
    operation: str, array: NDArray, other: NDArray | float, reflected: bool
) -> NDArray:
    if isinstance(other, NDArray):
        return array.combine(operation, other, reflected)
    dtype = working_dtype(operation, array.dtype, other, reflected)
    result = array.astype(dtype.name, copy=False).combine(operation, other, reflected)
    return result.astype(array.dtype.name, copy=False) if operation in COMPARISONS else result


def combine_exactly_in_place(operation: str, array: NDArray, other: NDArray | float) -> None:
    array.require_writable()
    result = combine_exactly(operation, array, other, False)
    if result.dtype != array.dtype:
        values = on_host(stored(result.value()))
        lost = values[values.astype(array.dtype) != values]
        if lost.size:
            raise BadValueError(
                f"an array of {array.dtype} cannot hold {lost[0]}, which {operation} with {other} "
                "gives; convert the array with astype first"
            )
    result.copyto(array)


def maximum(lhs: NDArray | float, rhs: NDArray | float) -> NDArray:
    return combine("maximum", lhs, rhs)


def minimum(lhs: NDArray | float, rhs: NDArray | float) -> NDArray:
    return combine("minimum", lhs, rhs)


def power(base: NDArray | float, exp: NDArray | float) -> NDArray:
    return combine("power", base, exp)
