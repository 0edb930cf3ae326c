"""The dtypes and constants, which are NumPy's own."""

import builtins
import math

from numpy import bool_, finfo, float16, float32, float64, int8, int32, int64, uint8

__all__ = [
    "NAN", "NINF", "NZERO", "NaN", "PINF", "PZERO", "bool", "bool_", "e", "finfo", "float16",
    "float32", "float64", "inf", "int32", "int64", "int8", "nan", "newaxis", "pi", "uint8",
]  # fmt: skip

bool = builtins.bool
e, pi, newaxis = math.e, math.pi, None
inf = PINF = math.inf
nan = NaN = NAN = math.nan
NINF, PZERO, NZERO = -math.inf, 0.0, -0.0
