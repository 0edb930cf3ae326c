"""The meaning of quantized values.

A quantized array comes with its lowest and highest real value. Whichever is larger in magnitude
maps to the dtype's largest integer, and 0 maps to 0. As in MXNet, most operators add a half to that
integer.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType, DTypes
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shapes, unify
from mxloom_runtime.operators.inference import fix_dtype
from mxloom_runtime.operators.kernel import Kernel

FLOAT32, INT8, UINT8, INT32 = map(np.dtype, ("float32", "int8", "uint8", "int32"))
Range = tuple[float, float]


def bounds(low: Array, high: Array) -> Range:
    return float(low.item()), float(high.item())


def magnitude(limits: Range) -> float:
    return max(abs(limits[0]), abs(limits[1]))


def symmetric(limits: Range) -> Range:
    return -magnitude(limits), magnitude(limits)


def extent(values: Array) -> Range:
    return (float(values.min()), float(values.max())) if values.size else (0, 0)


def step(limits: Range, dtype: DType, margin: float = 0.5) -> float:
    """The real value of the integer 1."""
    return magnitude(limits) / (int(np.iinfo(dtype).max) + (0 if dtype == INT32 else margin))


def steps(inputs: Sequence[Array], count: int, margin: float = 0.5) -> list[float]:
    """Those of the first `count` inputs, whose limits follow."""
    limits = map(bounds, inputs[count::2], inputs[count + 1 :: 2])
    return [step(pair, array.dtype, margin) for pair, array in zip(limits, inputs, strict=False)]


def of_product(inputs: Sequence[Array], count: int) -> Range:
    """The range in which the integer products of the first two inputs are their real products."""
    left, right, *_ = steps(inputs, count, 0)
    return symmetric((0, left * right * int(np.iinfo(INT32).max)))


def saturated(values: Array, dtype: DType) -> Array:
    info = np.iinfo(dtype)
    wide = values.astype(np.float64) if dtype == INT32 else values
    return np.asarray(np.rint(wide).clip(info.min, info.max).astype(dtype))


def real(values: Array, low: Array, high: Array) -> Array:
    return np.asarray(values.astype(FLOAT32) * np.float32(step(bounds(low, high), values.dtype)))


def with_range(values: Array, limits: Range) -> list[Array]:
    return [values, *(np.full(1, limit, FLOAT32, like=values) for limit in limits)]


def quantized(values: Array, limits: Range, dtype: DType, margin: float = 0.5) -> list[Array]:
    size = step(limits, dtype, margin)
    return with_range(saturated(values * (1 / size if size else 0), dtype), limits)


def calibration(settings: Mapping[str, Any]) -> Range | None:
    low, high = settings["min_calib_range"], settings["max_calib_range"]
    return None if low is None or high is None else (low, high)


def require_bytes(dtype: DType | None, name: str) -> None:
    if dtype is not None and dtype not in (INT8, UINT8):
        raise MXNetError(f"{name} must be int8 or uint8, not {dtype}")


def fix_limit_shapes(shapes: Shapes, first: int) -> None:
    for position in range(first, len(shapes)):
        unify(shapes, position, (1,))


def fix_limit_dtypes(dtypes: DTypes, first: int) -> None:
    for position in range(first, len(dtypes)):
        fix_dtype(dtypes, position, FLOAT32)


class Ranged(Kernel):
    """Its inputs are some arrays and then their limits. So are its outputs, for one array."""

    def output_names(self) -> Sequence[str]:
        return ("output", "min_output", "max_output")

    def array_count(self, input_count: int) -> int:
        return input_count // 3

    def array_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        """`infer_shapes`, without the limits."""
        raise NotImplementedError

    def output_dtype(self, inputs: DTypes) -> DType | None:
        """It may also fill in the inputs, among which are the limits."""
        require_bytes(inputs[0], "data")
        return inputs[0]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        count = self.array_count(len(inputs))
        arrays, results = inputs[:count], outputs[:1]
        self.array_shapes(arrays, results)
        inputs[:count], outputs[:1] = arrays, results
        fix_limit_shapes(inputs, count)
        fix_limit_shapes(outputs, 1)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if (dtype := self.output_dtype(inputs)) is not None:
            fix_dtype(outputs, 0, dtype)
        fix_limit_dtypes(inputs, self.array_count(len(inputs)))
        fix_limit_dtypes(outputs, 1)

    def dtype_for(self, inputs: Sequence[Array]) -> DType:
        dtype = self.output_dtype([array.dtype for array in inputs])
        assert dtype is not None
        return dtype
