"""What the kernels that are generated from the spec's formulas have in common."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.arguments import MOST_AXES, Formula, SummedAxes
from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.backends.numpy.arithmetic import Value, narrow, promote
from mxloom_runtime.backends.numpy.summation import wide_sum
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    conflict,
    unify,
)
from mxloom_runtime.operators.inference import SameShape, fix_dtype
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers


def sum_to_shape(gradient: Array, shape: Shape) -> Array:
    """Undo broadcasting from `shape`."""
    if gradient.shape == shape:
        return gradient
    padded = (1,) * (gradient.ndim - len(shape)) + shape
    axes = tuple(axis for axis, size in enumerate(padded) if size == 1)
    return narrow(wide_sum(gradient, axes), gradient.dtype).reshape(shape)


def _spread(value: Value, shape: Shape) -> Array:
    """Broadcasts a formula's value, which is smaller if the formula does not use every input."""
    array = as_array(value)
    return array if array.shape == shape else np.broadcast_to(array, shape).copy()


class Elementwise(SameShape):
    formula: Formula
    compiled_gradients: tuple[int, ...] = ()
    """The inputs that have a compiled gradient."""

    def __init_subclass__(cls) -> None:
        if "formula" in vars(cls):
            lowers(cls)(FormulaLowering)
            cls.has_gradient = cls.differentiate is not Elementwise.differentiate

    def evaluate(self, inputs: Sequence[Value], dtype: DType) -> Sequence[Value]:
        """Return the output, then the new value of each auxiliary state."""
        raise NotImplementedError

    def differentiate(
        self, position: int, grad: Value, inputs: Sequence[Value], output: Value, dtype: DType
    ) -> Value:
        """Return the gradient of one input, or None if it is zero."""
        return None

    def output_shape(self, inputs: Sequence[Array]) -> Shape:
        return inputs[0].shape

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if inputs[0] is not None and (dtype := self._beside_scalar(inputs[0])) != inputs[0]:
            fix_dtype(outputs, 0, dtype)
        else:
            super().infer_dtypes(inputs, outputs)

    def _beside_scalar(self, dtype: DType) -> DType:
        """A scalar makes booleans int64, and one that is no integer makes integers float64."""
        if dtype.kind == "f" or "is_int" not in self.settings:
            return dtype
        if not self.settings["is_int"]:
            return np.dtype(np.float64)
        return np.dtype(np.int64) if dtype.kind == "b" else dtype

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        if (dtype := self._beside_scalar(inputs[0].dtype)) != inputs[0].dtype:
            inputs = [inputs[0].astype(dtype)]
        output, *states = self.evaluate([promote(array) for array in inputs], dtype)
        if states:
            targets = inputs[-len(states) :]
            # A result that aliases a state must be copied before the states are written.
            output, *states = (
                value.copy() if any(value is target for target in targets) else value
                for value in (output, *states)
            )
            for target, state in zip(targets, states, strict=True):
                target[...] = state
        return [narrow(_spread(output, self.output_shape(inputs)), dtype)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        grad, output = promote(gradients[0]), promote(outputs[0])
        promoted = [promote(array) for array in inputs]
        results: list[Gradient] = [None] * len(inputs)
        for position, array in enumerate(inputs):
            if needed[position]:
                value = self.differentiate(position, grad, promoted, output, array.dtype)
                if value is not None:
                    total = sum_to_shape(_spread(value, output.shape), array.shape)
                    results[position] = narrow(total, array.dtype)
        return results


class Broadcasting(Elementwise):
    """Shapes are aligned at their last axis, and a size of 1 is broadcast."""

    def output_shape(self, inputs: Sequence[Array]) -> Shape:
        shape = inputs[0].shape
        if all(array.shape == shape for array in inputs):
            return shape
        return np.broadcast_shapes(*(array.shape for array in inputs))

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shapes = [shape for shape in inputs if shape is not None]
        if len(shapes) == len(inputs):
            result = shapes[0]
            for shape in shapes[1:]:
                result = _broadcast(result, shape)
            unify(outputs, 0, result)


def _broadcast(left: Shape, right: Shape) -> Shape:
    if left == right:
        return left
    rank = max(len(left), len(right))
    sizes = []
    for a, b in zip(
        (1,) * (rank - len(left)) + left, (1,) * (rank - len(right)) + right, strict=True
    ):
        if 1 not in (a, b) and conflict(a, b):
            raise MXNetError("the shapes ", left, " and ", right, " cannot be broadcast together")
        sizes.append(b if a == 1 else a if b == 1 else max(a, b))
    return tuple(sizes)


class FormulaLowering(Lowering):
    is_elementwise = True

    def __init__(self, kernel: Kernel, back_end: BackEnd) -> None:
        super().__init__(kernel, back_end)
        assert isinstance(kernel, Elementwise)
        self._formula, self._differentiated = kernel.formula, kernel.compiled_gradients
        self._row = np.array([self.settings[name] for name in kernel.formula.settings], np.float64)
        self._row.flags.writeable = False
        self.differentiates = True

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        is_offered = self.back_end.offers_formula(self._formula, len(shapes))
        self._shape, self.broadcasts = output, any(shape != output for shape in shapes)
        if not self.broadcasts:
            return is_offered
        self.differentiates = all(SummedAxes.of(output, shape) for shape in shapes)
        can_expand = len(output) <= MOST_AXES and self.back_end.offers("gather_view")
        return is_offered and can_expand and isinstance(self.kernel, Broadcasting)

    def has_gradient(self, position: int) -> bool:
        return position in self._differentiated

    def forward(self, program: Program, operands: Operands) -> None:
        self._apply(program, None, (operands.output, *operands.inputs))

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        read = (*operands.inputs, gradient, operands.output)
        for position, result in enumerate(results):
            if result is None:
                continue
            if result.size == gradient.size:
                self._apply(program, position, (result, *read))
                continue
            terms, axes = gradient, SummedAxes.of(gradient.shape, result.shape)
            if not self._passes_gradient_to(position):
                terms = program.scratch("terms", gradient.shape, gradient.dtype)
                self._apply(program, position, (terms, *read))
            assert axes
            program.add_reduction(result, terms, axes)

    def _passes_gradient_to(self, position: int) -> bool:
        assert isinstance(self.kernel, Elementwise)
        head, one = np.ones(1), np.ones(1)
        return self.kernel.differentiate(position, head, (one, one), one, one.dtype) is head

    def _apply(self, program: Program, gradient_of: int | None, arrays: Sequence[Array]) -> None:
        """The result comes first, and the other arrays are broadcast to the output's shape."""
        if not self.broadcasts:
            program.formula(self._formula, gradient_of, self._row, arrays)
            return
        size, expanded = arrays[0].size, list(arrays)
        with program.fused(size) as fused:
            for at, array in enumerate(arrays):
                if array.size < size:
                    expanded[at] = fused.temporary(self._shape)
                    fused.add_gather(expanded[at], np.broadcast_to(array, self._shape), array)
            fused.formula(self._formula, gradient_of, self._row, expanded)
