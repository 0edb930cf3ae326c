"""What the operators of NumPy mode share: type promotion, and NumPy's errors as MXNet's."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, DType, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import fix_dtype
from mxloom_runtime.operators.kernel import Kernel, NumberedOutputs
from mxloom_runtime.operators.pullback import Differentiable

BOOL, INT32, INT64 = np.dtype(bool), np.dtype(np.int32), np.dtype(np.int64)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)

_NUMPY_ERRORS = (ValueError, IndexError, ZeroDivisionError, OverflowError)


def common_dtype(dtypes: Iterable[DType]) -> DType:
    """NumPy's promotion, except that an integer never widens a float."""
    first, *others = distinct = set(dtypes)
    if not others:
        return first
    floats = [dtype for dtype in distinct if dtype.kind == "f"]
    common: DType = functools.reduce(np.promote_types, floats or distinct)
    return INT32 if common == np.int16 else common


def floating(dtype: DType) -> DType:
    return dtype if dtype.kind == "f" else FLOAT32


def require_integers(*arrays: Array) -> None:
    """Not a part of inference, which takes a loaded graph's inputs for float32 at first."""
    for array in arrays:
        if array.dtype.kind == "f":
            raise MXNetError(f"needs integers or booleans, but got {array.dtype}")


def placeholder(shape: Shape) -> Array:
    """An array without memory, on which a NumPy function that gives a view shows its shape."""
    return np.broadcast_to(False, shape)


class TypedByInputs(Kernel):
    """The dtypes of the inputs may differ, and decide those of the outputs."""

    def output_dtype(self, *dtypes: DType) -> DType:
        return common_dtype(dtypes)

    def output_dtypes(self, *dtypes: DType) -> Sequence[DType]:
        return [self.output_dtype(*dtypes)] * len(self.output_names())

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        known = [dtype for dtype in inputs if dtype is not None]
        if len(known) == len(inputs):
            for position, dtype in enumerate(self.output_dtypes(*known)[: len(outputs)]):
                fix_dtype(outputs, position, dtype)


class NumpyKernel(TypedByInputs, Differentiable):
    """It may leave the checks of its arguments to the NumPy functions that it calls."""

    output_count = 1

    def output_names(self) -> Sequence[str]:
        is_alone = self.output_count + self.hidden_outputs == 1
        return ("output",) if is_alone else NumberedOutputs(self.output_count)

    def leaves_size_open(self) -> bool:
        return False

    def _checked_shapes(self, shapes: Sequence[Shape]) -> Sequence[Shape]:
        try:
            return self.output_shapes(*shapes)
        except _NUMPY_ERRORS as error:
            raise _refusal(shapes, error) from None

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        try:
            return super().forward(inputs, call)
        except _NUMPY_ERRORS as error:
            raise _refusal([array.shape for array in inputs], error) from None


def _refusal(shapes: Sequence[Shape], error: Exception) -> MXNetError:
    if not shapes:
        return MXNetError(f"there is no result: {error}")
    listed = [part for shape in shapes for part in (shape, ", ")][:-1]
    return MXNetError("there is no result for inputs of shapes ", *listed, f": {error}")
