"""Elementwise functions without a classic counterpart. One operand may be the setting `scalar`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import Value, cast
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import Broadcasting
from mxloom_runtime.operators.inference import SameShape
from mxloom_runtime.operators.numpy.arithmetic import Promoting
from mxloom_runtime.operators.numpy.base import (
    BOOL,
    NumpyKernel,
    TypedByInputs,
    common_dtype,
    floating,
    require_integers,
)
from mxloom_runtime.operators.pullback import Result, no_gradient


class _Binary(Promoting, Broadcasting):
    function: ClassVar[np.ufunc]
    is_reflected = False
    """The scalar is the left operand."""

    def operands(self, inputs: Sequence[Value], dtype: DType) -> Sequence[Value]:
        if "scalar" not in self.settings:
            return inputs
        number = cast(self.settings["scalar"], dtype)
        return (number, *inputs) if self.is_reflected else (*inputs, number)

    def evaluate(self, inputs: Sequence[Value], dtype: DType) -> Sequence[Value]:
        return [self.function(*self.operands(inputs, dtype))]

    def slopes(self, left: Value, right: Value, output: Value) -> tuple[Value, Value]:
        return 0, 0

    def differentiate(
        self, position: int, grad: Value, inputs: Sequence[Value], output: Value, dtype: DType
    ) -> Value:
        slopes = self.slopes(*self.operands(inputs, dtype), output=output)  # type: ignore[misc]
        return grad * slopes[position + self.is_reflected]


class Arctan2(_Binary):
    function = np.arctan2

    def output_dtype(self, *dtypes: DType) -> DType:
        return floating(common_dtype(dtypes))

    def slopes(self, left: Value, right: Value, output: Value) -> tuple[Value, Value]:
        radius = left * left + right * right
        return right / radius, -left / radius


class ReflectedArctan2(Arctan2):
    is_reflected = True


class CopySign(_Binary):
    function = np.copysign

    def slopes(self, left: Value, right: Value, output: Value) -> tuple[Value, Value]:
        return np.where((left < 0) == (right < 0), 1, -1), 0


class ReflectedCopySign(CopySign):
    is_reflected = True


class Ldexp(_Binary):
    def evaluate(self, inputs: Sequence[Value], dtype: DType) -> Sequence[Value]:
        fraction, exponent = self.operands(inputs, dtype)
        return [fraction * np.exp2(exponent)]

    def slopes(self, left: Value, right: Value, output: Value) -> tuple[Value, Value]:
        return np.exp2(right), output * np.log(2)


class ReflectedLdexp(Ldexp):
    is_reflected = True


class _OnIntegers(_Binary):
    def output_dtype(self, *dtypes: DType) -> DType:
        return common_dtype(dtypes)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        require_integers(*inputs)
        return super().forward(inputs, call)


class Lcm(_OnIntegers):
    function = np.lcm


class BitwiseAnd(_OnIntegers):
    function = np.bitwise_and


class BitwiseOr(_OnIntegers):
    function = np.bitwise_or


class BitwiseXor(_OnIntegers):
    function = np.bitwise_xor


class BitwiseNot(_OnIntegers):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        require_integers(*inputs)
        return [as_array(~inputs[0])]

    def differentiate(
        self, position: int, grad: Value, inputs: Sequence[Value], output: Value, dtype: DType
    ) -> Value:
        return None


class _Predicate(TypedByInputs, Broadcasting):
    function: ClassVar[np.ufunc]

    def output_dtype(self, *dtypes: DType) -> DType:
        return BOOL

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        if "scalar" not in self.settings:
            return [as_array(self.function(*inputs))]
        dtype, number = inputs[0].dtype, self.settings["scalar"]
        # A float32 0.1 equals the number 0.1. An integer is compared exactly.
        number = dtype.type(number) if dtype.kind == "f" else np.float64(number)
        return [as_array(self.function(inputs[0], number))]


class Equal(_Predicate):
    function = np.equal


class NotEqual(_Predicate):
    function = np.not_equal


class Greater(_Predicate):
    function = np.greater


class GreaterEqual(_Predicate):
    function = np.greater_equal


class Less(_Predicate):
    function = np.less


class LessEqual(_Predicate):
    function = np.less_equal


class LogicalNot(_Predicate):
    function = np.logical_not


class IsNan(_Predicate):
    function = np.isnan


class IsInf(_Predicate):
    function = np.isinf


class IsFinite(_Predicate):
    function = np.isfinite


class IsPositiveInf(Equal):
    def __init__(self, settings: object) -> None:
        super().__init__({"scalar": np.inf})


class IsNegativeInf(Equal):
    def __init__(self, settings: object) -> None:
        super().__init__({"scalar": -np.inf})


class Around(SameShape, NumpyKernel):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [np.around(inputs[0], self.settings["decimals"])], no_gradient


class NanToNum(SameShape, NumpyKernel):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        # Without promotion, since the default for an infinity is the dtype's largest number.
        (data,), values = inputs, {key: self.settings[key] for key in ("nan", "posinf", "neginf")}
        call.saved = lambda grad: [np.where(np.isfinite(data), grad, 0)]
        return [as_array(np.nan_to_num(data, **values))]


class ConstraintCheck(NumpyKernel):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [()]

    def output_dtype(self, *dtypes: DType) -> DType:
        return BOOL

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if not inputs[0].all():
            raise BadValueError(self.settings["msg"])
        return [np.array(True)], no_gradient
