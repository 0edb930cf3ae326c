"""Accurate long sums: a running total is accumulated in float64, and rounded once.

A float32 total stops growing at 2²⁴ times the size of its terms, and drifts long before that.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import Shape

Axes = int | tuple[int, ...] | None

PRODUCT_DEPTH = 8192
"""The most terms that a matrix multiplication sums in float32.

Blocking keeps this many accurate.
"""
SEQUENTIAL_TERMS = 1024
"""The most terms that a sparse multiplication or an atomic sum adds sequentially in float32."""
FEW_TERMS = 64
"""Up to this many terms are summed in their own dtype, where float64 would need an extra array."""

_FLOAT64 = np.dtype(np.float64)


def accumulator(dtype: DType) -> DType:
    return _FLOAT64 if dtype.kind == "f" else np.dtype(np.int64)


def running_dtype(dtype: DType, terms: int) -> DType:
    """The dtype in which to accumulate a sum of this many arrays."""
    return dtype if terms <= FEW_TERMS and dtype != np.float16 else accumulator(dtype)


def _rounded(total: Any, data: Array) -> Array:
    """Rounds a float total to its dtype. Integers stay wide, for the caller to divide or wrap."""
    return as_array(total, data.dtype if data.dtype.kind == "f" else None)


def wide_sum(data: Array, axes: Axes = None, keepdims: bool = False) -> Array:
    return as_array(data.sum(axes, accumulator(data.dtype), keepdims=keepdims))


def summed(data: Array, axes: Axes = None, keepdims: bool = False) -> Array:
    return _rounded(wide_sum(data, axes, keepdims), data)


def averaged(data: Array, axes: Axes = None, keepdims: bool = False) -> Array:
    total = wide_sum(data, axes, keepdims)
    return _rounded(total / (data.size // total.size), data)


def sum_of_squares(data: Array, axes: Axes = None, keepdims: bool = False) -> Array:
    """In float64, since squares overflow float32 long before their root does."""
    return wide_sum(np.square(data, dtype=np.float64), axes, keepdims)


def mean_square(data: Array, axes: Axes = None, keepdims: bool = False) -> Array:
    """In float64."""
    total = sum_of_squares(data, axes, keepdims)
    return as_array(total / (data.size // total.size))


def running_sum(data: Array, axis: int | None) -> Array:
    return _rounded(data.cumsum(axis, accumulator(data.dtype)), data)


def sum_of_arrays(terms: Sequence[Array]) -> Array:
    first = terms[0]
    total = first.astype(running_dtype(first.dtype, len(terms)), order="C")
    for term in terms[1:]:
        total += term
    return total.astype(first.dtype, copy=False)


def scattered(shape: Shape, key: Any, values: Array) -> Array:
    """Scatter-add: zeros, with the values added at the key's positions, which may repeat."""
    total = np.zeros(shape, accumulator(values.dtype), like=values)
    np.add.at(total, key, values.astype(total.dtype))
    return total.astype(values.dtype, copy=False)


def matmul(left: Array, right: Array) -> Array:
    """`left @ right`."""
    depth = left.shape[-1]
    if depth <= PRODUCT_DEPTH or np.result_type(left, right) != np.float32:
        return as_array(left @ right)
    total: Any = 0
    for start in range(0, depth, PRODUCT_DEPTH):
        part = slice(start, start + PRODUCT_DEPTH)
        rows = right[part] if right.ndim == 1 else right[..., part, :]
        total += as_array(left[..., part] @ rows, _FLOAT64)
    return as_array(total, np.dtype(np.float32))
