"""Evaluates a whole elementwise expression in one call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import arithmetic, creation, fused_arithmetic, imperative
from mxloom_runtime.array.expression_steps import CASTS, UNARY, Step, parse
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.operators.signs import ARITHMETIC


def evaluate(expression: str, operands: Sequence[NDArray | float], out: NDArray | None) -> NDArray:
    steps = parse(expression, len(operands))
    result = fused_arithmetic.evaluate(expression, operands, out) or _step_by_step(steps, operands)
    if out is None or result is out:
        return result
    out.assign(result)
    return out


def _step_by_step(steps: Sequence[Step], operands: Sequence[NDArray | float]) -> NDArray:
    """Each step is an operator, which autograd records."""
    values: list[Any] = list(operands)
    for step in steps:
        values.append(_run(step.name, [values[position] for position in step.inputs]))
        for position in step.last_reads:
            values[position] = None
    result: NDArray = values[-1]
    return result.copy() if any(result is operand for operand in operands) else result


def _run(name: str, inputs: list[Any]) -> NDArray:
    arrays = [each for each in inputs if isinstance(each, NDArray)]
    if not arrays or not (name in ARITHMETIC or arrays[0] is inputs[0]):
        raise BadValueError(f"the step '{name}' of an expression needs an array, but got a number")
    first = arrays[0]
    if name in CASTS:
        return first.astype(name, copy=True)
    dtype = name.removeprefix("where_") if name.startswith("where_") else first.dtype.name
    if any(0 in array.shape for array in arrays):
        # Operators reject empty arrays.
        return creation.allocate(_common_shape(arrays), dtype, first.context)
    if name in ARITHMETIC:
        if len(arrays) == 2:
            return imperative.apply(ARITHMETIC[name].broadcasting, *arrays)
        return arithmetic.combine(name, *inputs)
    if name == "clip":
        return imperative.apply(name, first, a_min=inputs[1], a_max=inputs[2])
    if name in UNARY:
        return imperative.apply(name, first)
    shape = _common_shape(arrays)

    def stretched(value: NDArray | float, dtype: str) -> NDArray:
        if isinstance(value, NDArray) and value.shape == shape:
            return value
        whole = creation.allocate(shape, dtype, first.context)
        whole.assign(value)
        return whole

    leading = stretched(first, first.dtype.name)
    if name == "stretch":
        return leading
    return imperative.apply("where", leading, *(stretched(each, dtype) for each in inputs[1:]))


def _common_shape(arrays: Sequence[NDArray]) -> tuple[int, ...]:
    shape = arrays[0].shape
    for array in arrays[1:]:
        try:
            shape = np.broadcast_shapes(shape, array.shape)
        except ValueError:
            raise BadValueError("cannot broadcast shape ", shape, " with ", array.shape) from None
    return shape
