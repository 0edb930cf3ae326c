"""Operators that choose or count elements by their values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.numpy.base import (
    BOOL,
    FLOAT32,
    INT32,
    INT64,
    NumpyKernel,
    common_dtype,
    require_integers,
)
from mxloom_runtime.operators.pullback import Result, no_gradient


class Where(NumpyKernel):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [np.broadcast_shapes(*shapes)]

    def output_dtype(self, *dtypes: DType) -> DType:
        return common_dtype(dtypes[1:]) if dtypes[1:] else FLOAT32

    def branches(self, arrays: Sequence[Array]) -> Sequence[Any]:
        return arrays or (self.settings["x"], self.settings["y"])

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        mask, branches = inputs[0] != 0, self.branches(inputs[1:])

        def pullback(grad: Array) -> list[Array | None]:
            shares = np.where(mask, grad, 0), np.where(mask, 0, grad)
            pairs = zip(branches, shares, strict=True)
            return [None, *(sum_to_shape(g, b.shape) for b, g in pairs if hasattr(b, "shape"))]

        return [np.where(mask, *branches)], pullback


class WhereElseNumber(Where):
    def branches(self, arrays: Sequence[Array]) -> Sequence[Any]:
        return arrays[0], cast(self.settings["scalar"], arrays[0].dtype)


class WhereNumber(WhereElseNumber):
    def branches(self, arrays: Sequence[Array]) -> Sequence[Any]:
        return super().branches(arrays)[::-1]


class MaskedAssignment(NumpyKernel):
    always_stated = ("start_axis",)

    def output_dtype(self, *dtypes: DType) -> DType:
        return dtypes[0]

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data, mask, start = *shapes[:2], self.settings["start_axis"]
        if data[start : start + len(mask)] != mask:
            raise MXNetError("a mask of shape ", mask, " does not fit ", data, f" at axis {start}")
        return [data]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        key: Any = (*[slice(None)] * self.settings["start_axis"], np.asarray(inputs[1] != 0))
        output = inputs[0].copy()
        output[key] = inputs[2] if inputs[2:] else self.settings["value"]

        def pullback(grad: Array) -> list[Array | None]:
            outside = grad.copy()
            outside[key] = 0
            return [outside, None, *(sum_to_shape(grad[key], each.shape) for each in inputs[2:])]

        return [output], pullback


class SharesMemory(NumpyKernel):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [()]

    def output_dtype(self, *dtypes: DType) -> DType:
        return BOOL

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        call.saved = no_gradient
        return [np.array(np.may_share_memory(inputs[0], inputs[1]))]


class _SizedByValues(NumpyKernel):
    has_dynamic_shape = True

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        """The inputs' values decide the outputs' shapes."""


class NonZero(_SizedByValues):
    def output_dtype(self, *dtypes: DType) -> DType:
        return INT64

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [np.argwhere(np.atleast_1d(inputs[0]))], no_gradient


class Unique(_SizedByValues):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._wanted = [settings[f"return_{name}"] for name in ("index", "inverse", "counts")]
        self.output_count = 1 + sum(self._wanted)

    def output_dtypes(self, *dtypes: DType) -> Sequence[DType]:
        return [dtypes[0], INT64, INT64, INT64]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        values, *others = np.unique(inputs[0], True, True, True, self.settings["axis"])
        pairs = zip(others, self._wanted, strict=True)
        return [values, *(each.ravel() for each, is_wanted in pairs if is_wanted)], no_gradient


class BinCount(_SizedByValues):
    def output_dtype(self, *dtypes: DType) -> DType:
        return dtypes[1] if dtypes[1:] else INT32

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        require_integers(inputs[0])
        weights = inputs[1] if inputs[1:] else None
        return [np.bincount(inputs[0], weights, self.settings["minlength"])], no_gradient
