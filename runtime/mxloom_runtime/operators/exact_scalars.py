"""Arithmetic between an integer array and a number that MXNet's operators would truncate."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.core.arrays import DType

COMPARISONS = frozenset(
    {"equal", "not_equal", "greater", "greater_equal", "lesser", "lesser_equal"}
)


def working_dtype(operation: str, dtype: DType, number: float, reflected: bool) -> DType:
    """The array's own dtype if it can represent the number, and otherwise a promoted one."""
    if dtype.kind == "f":
        return dtype
    if isinstance(number, float):
        makes_fractions = operation == "divide" or (
            operation == "power" and (reflected or number < 0)
        )
        if makes_fractions or not number.is_integer() or abs(number) >= 2**63:
            return np.dtype(np.float64)
    if dtype.kind != "b" and np.iinfo(dtype).min <= number <= np.iinfo(dtype).max:
        return dtype
    return np.dtype(np.int64)
