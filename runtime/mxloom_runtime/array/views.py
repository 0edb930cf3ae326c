"""Differentiable reshapes, casts and copies between contexts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import imperative
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Gradient, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.memory import context_of
from mxloom_runtime.core.shapes import Shape, Shapes
from mxloom_runtime.operators import table
from mxloom_runtime.operators.sparse import values
from mxloom_runtime.operators.sparse.rule import SparseAware


class _Front(SparseAware):
    """The output is the input's first elements, or all of them."""

    def backward(
        self,
        gradients: Sequence[Value],
        inputs: Sequence[Value],
        outputs: Sequence[Value],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        gradient, shape = values.converted(gradients[0], inputs[0].dtype), inputs[0].shape
        if missing := math.prod(shape) - math.prod(gradient.shape):
            gradient = np.pad(values.densified(gradient).reshape(-1), (0, missing))
        return [values.reshaped(gradient, shape)]

    def traced_backward(
        self, functions: Any, gradient: Any, inputs: Sequence[Any], output: Any
    ) -> Sequence[Any] | None:
        source = inputs[0].array
        if gradient.array.size != source.size:
            return None
        result = gradient.array.as_in_context(context_of(source.dense(), gradient.array.context))
        return [result.reshape(source.shape).astype(source.dtype.name, copy=False)]


_FRONT = _Front({})


def converted(source: NDArray, result: NDArray) -> NDArray:
    """Records that `result` holds the elements of `source`, and returns it."""
    if tape.is_wanted([source]):
        tape.record("a copy", _FRONT, imperative.new_call(result.context), [source], [result])
    return result


def _memory(array: NDArray) -> Array:
    if array.stype != "default":
        raise MXNetError(f"a {array.stype} array has no views; convert it with tostype first")
    return array.dense().reshape(-1)


def reshaped(array: NDArray, shape: Shape, reverse: bool) -> NDArray:
    if min(shape, default=1) > 0:
        if math.prod(shape) != array.size:
            raise BadValueError("cannot reshape an array of shape ", array.shape, " to ", shape)
        return front(array, shape)
    inferred: Shapes = [None]
    kernel = table.operation("Reshape", {"shape": shape, "reverse": reverse}).kernel
    kernel.infer_shapes([array.shape], inferred)
    if inferred[0] is None:
        raise BadValueError("cannot reshape an array of shape ", array.shape, " to ", shape)
    return front(array, inferred[0])


def front(array: NDArray, shape: Shape) -> NDArray:
    if min(shape, default=0) < 0 or math.prod(shape) > array.size:
        raise BadValueError("an array of shape ", array.shape, " has no view of shape ", shape)
    require_possible(shape)
    view = _memory(array)[: math.prod(shape)].reshape(shape)
    return converted(array, array.view(view, 0))
