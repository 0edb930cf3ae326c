"""Arithmetic that promotes its operands, on the compiled kernels of the classic operators."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.backends.numpy.arithmetic import Value, narrow
from mxloom_runtime.core.arrays import Array, DType, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.generated.kernels import broadcast_formulas as arrays
from mxloom_runtime.generated.kernels import scalar_formulas as scalars
from mxloom_runtime.operators.formula import Elementwise, FormulaLowering
from mxloom_runtime.operators.lowering import lowers
from mxloom_runtime.operators.numpy.base import (
    BOOL,
    FLOAT64,
    INT64,
    TypedByInputs,
    common_dtype,
    floating,
)


class Promoting(TypedByInputs, Elementwise):
    """Converts its inputs to the dtype of its output, and their gradients back."""

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "formula"):
            lowers(cls)(FormulaLowering)

    def output_dtype(self, *dtypes: DType) -> DType:
        dtype = common_dtype(dtypes)
        return dtype if dtype.kind == "f" or self.settings.get("is_int", True) else FLOAT64

    def _beside_scalar(self, dtype: DType) -> DType:
        return dtype

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        dtype = self.output_dtype(*(array.dtype for array in inputs))
        return super().forward([narrow(array, dtype) for array in inputs], call)

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        promoted = [narrow(array, outputs[0].dtype) for array in inputs]
        found = super().backward(gradients, promoted, outputs, needed, call)
        return [
            None if gradient is None else narrow(gradient, array.dtype)
            for gradient, array in zip(found, inputs, strict=True)
        ]


class _WithNumber(Promoting):
    def output_dtype(self, *dtypes: DType) -> DType:
        dtype = super().output_dtype(*dtypes)
        return INT64 if dtype == BOOL else dtype


class _Division(Promoting):
    def output_dtype(self, *dtypes: DType) -> DType:
        return floating(common_dtype(dtypes))


class Add(Promoting, arrays.BroadcastAdd): ...


class Subtract(Promoting, arrays.BroadcastSub): ...


class Multiply(Promoting, arrays.BroadcastMul): ...


class Divide(_Division, arrays.BroadcastDiv): ...


class Power(Promoting, arrays.BroadcastPower): ...


class Hypot(_Division, arrays.BroadcastHypot): ...


class Mod(Promoting, arrays.BroadcastMod):
    def differentiate(
        self, position: int, grad: Value, inputs: Sequence[Value], output: Value, dtype: DType
    ) -> Value:
        if dtype.kind != "f":
            return None
        return super().differentiate(position, grad, inputs, output, dtype)


class AddScalar(_WithNumber, scalars.PlusScalar): ...


class SubtractScalar(_WithNumber, scalars.MinusScalar): ...


class SubtractFromScalar(_WithNumber, scalars.RminusScalar): ...


class MultiplyScalar(_WithNumber, scalars.MulScalar): ...


class DivideByScalar(_Division, scalars.DivScalar): ...


class DivideScalar(_Division, scalars.RdivScalar): ...


class ModScalar(_WithNumber, scalars.ModScalar): ...


class ScalarMod(_WithNumber, scalars.RmodScalar): ...


class PowerScalar(_WithNumber, scalars.PowerScalar): ...


class ScalarPower(_WithNumber, scalars.RpowerScalar): ...
