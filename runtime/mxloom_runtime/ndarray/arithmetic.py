"""Arithmetic between arrays and numbers."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.errors import BadTypeError
from mxloom_runtime.ndarray import imperative
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.operators.arithmetic import ARITHMETIC


def _exact(operand: NDArray | float, other: NDArray | float) -> NDArray | float:
    """An operator's scalar is a float64, which would round a large integer."""
    is_large = isinstance(operand, int) and abs(operand) > 2**53
    if is_large and isinstance(other, NDArray) and other.dtype == np.int64:
        return NDArray(np.array([operand], np.int64), other.context)
    return operand


def combine(operation: str, lhs: NDArray | float, rhs: NDArray | float) -> NDArray:
    spellings = ARITHMETIC[operation]
    lhs, rhs = _exact(lhs, rhs), _exact(rhs, lhs)
    if isinstance(lhs, NDArray) and isinstance(rhs, NDArray):
        name = spellings.same_shape if lhs.shape == rhs.shape else spellings.broadcasting
        return imperative.apply(name, lhs, rhs)
    if isinstance(lhs, NDArray):
        return imperative.apply(spellings.scalar, lhs, scalar=rhs)
    if isinstance(rhs, NDArray):
        return imperative.apply(spellings.reflected_scalar, rhs, scalar=lhs)
    raise BadTypeError(f"one operand of {operation} must be an array")


def maximum(lhs: NDArray | float, rhs: NDArray | float) -> NDArray:
    return combine("maximum", lhs, rhs)


def minimum(lhs: NDArray | float, rhs: NDArray | float) -> NDArray:
    return combine("minimum", lhs, rhs)


def power(base: NDArray | float, exp: NDArray | float) -> NDArray:
    return combine("power", base, exp)
