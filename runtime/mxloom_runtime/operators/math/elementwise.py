"""Elementwise operators that no formula describes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow
from mxloom_runtime.backends.numpy.summation import FEW_TERMS, sum_of_arrays
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes
from mxloom_runtime.operators.inference import (
    SameShape,
    common_shape,
    expect,
    fix_dtype,
    share_dtype,
)
from mxloom_runtime.operators.kernel import Kernel, NumberedOutputs
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result


class AddN(SameShape):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if not inputs:
            raise MXNetError("needs at least one input")
        super().infer_shapes(inputs, outputs)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [sum_of_arrays(inputs)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [gradients[0]] * len(inputs)

    def traced_backward(
        self, functions: Any, gradient: Any, inputs: Sequence[Any], output: Any
    ) -> Sequence[Any]:
        return [gradient] * len(inputs)


class Cast(SameShape):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [narrow(inputs[0], np.dtype(self.settings["dtype"]))]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [narrow(gradients[0], inputs[0].dtype)]


class AmpCast(Cast):
    """Only floats are cast, so indices and labels pass through a mixed-precision graph intact."""

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if (dtype := inputs[0]) is not None:
            fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]) if dtype.kind == "f" else dtype)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return super().forward(inputs, call) if inputs[0].dtype.kind == "f" else inputs


class Where(Kernel):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = inputs[1] = inputs[2] = outputs[0] = common_shape(inputs[1:] + outputs)
        condition = inputs[0]
        if condition is None:
            inputs[0] = shape
        elif len(condition) > 1:
            shape = common_shape((condition, shape))
            inputs[:], outputs[0] = [shape] * 3, shape
        elif shape is not None:
            expect(inputs, 0, shape[:1], "condition")

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (1, 2))

    @staticmethod
    def _mask(inputs: Sequence[Array]) -> Array:
        condition, x, _ = inputs
        return condition.astype(bool).reshape(condition.shape + (1,) * (x.ndim - condition.ndim))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [np.where(self._mask(inputs), inputs[1], inputs[2])]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        mask, zero = self._mask(inputs), gradients[0].dtype.type(0)
        return [None, np.where(mask, gradients[0], zero), np.where(mask, zero, gradients[0])]


class First(SameShape, Differentiable):
    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return inputs, lambda grad: [grad]


class MultiCast(Differentiable):
    def output_names(self) -> Sequence[str]:
        count = self.settings["num_outputs"]
        return NumberedOutputs(count) if count > 1 else ["output"]

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if len(shapes) != self.settings["num_outputs"]:
            raise MXNetError(f"num_outputs must be the number of inputs, which is {len(shapes)}")
        return shapes

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        known = [dtype for dtype in inputs if dtype is not None]
        if len(known) == len(inputs):
            choose = min if self.settings["cast_narrow"] else max
            for position in range(len(outputs)):
                fix_dtype(outputs, position, choose(known, key=lambda dtype: dtype.itemsize))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return inputs, lambda *grads: grads


@lowers(AddN)
class AddNLowering(Lowering):
    primitives, is_elementwise = ("sum_arrays",), True

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return len(shapes) <= FEW_TERMS

    def forward(self, program: Program, operands: Operands) -> None:
        program.add_sum(operands.output, operands.inputs)
