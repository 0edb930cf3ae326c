"""Differences of neighbouring elements, and polynomials."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.summation import wide_sum
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import replaced, require_rank, resolve_axis
from mxloom_runtime.operators.numpy.base import NumpyKernel
from mxloom_runtime.operators.pullback import Result


def _undifferenced(grad: Array, axis: int) -> Array:
    """The gradient of a first difference."""
    zero = grad.dtype.type(0)
    return -np.diff(grad, axis=axis, prepend=zero, append=zero)


class Difference(NumpyKernel):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        axis = resolve_axis(self.settings["axis"], len(shapes[0]))
        return [replaced(shapes[0], axis, max(shapes[0][axis] - self.settings["n"], 0))]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        axis = self.settings["axis"]
        order = min(self.settings["n"], inputs[0].shape[axis])

        def pullback(grad: Array) -> list[Array]:
            for _ in range(order):
                grad = _undifferenced(grad, axis)
            return [grad]

        return [np.diff(inputs[0], order, axis)], pullback


class FlatDifference(NumpyKernel):
    def output_dtype(self, *dtypes: DType) -> DType:
        return dtypes[0]

    def _ends(self, arrays: Sequence[Array]) -> list[Any]:
        """What goes before the differences, and after them."""
        given, ends = iter(arrays), []
        for side in ("to_begin", "to_end"):
            number = self.settings[f"{side}_scalar"]
            stated = np.array([] if number is None else [number])
            ends.append(next(given) if self.settings[f"{side}_arr_given"] else stated)
        return ends

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        ends = self._ends([np.broadcast_to(0, shape) for shape in shapes[1:]])
        return [(max(math.prod(shapes[0]) - 1, 0) + sum(each.size for each in ends),)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, (first, last) = inputs[0], self._ends(inputs[1:])
        parts = [each.ravel().astype(data.dtype) for each in (first, np.diff(data.ravel()), last)]

        def pullback(grad: Array) -> list[Array]:
            before, inner, after = np.split(grad, [first.size, grad.size - last.size])
            given = [self.settings[f"to_{side}_arr_given"] for side in ("begin", "end")]
            own = _undifferenced(inner, 0)[: data.size]
            return [own, *itertools.compress((before, after), given)]

        return [np.concatenate(parts)], pullback


class Polynomial(NumpyKernel):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[0], "p", 1)
        return [shapes[1]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        coefficients, points = inputs

        def pullback(grad: Array) -> list[Array]:
            powers = range(len(coefficients))[::-1]
            of_coefficients = np.array([wide_sum(grad * points**power) for power in powers])
            return [of_coefficients, grad * np.polyval(np.polyder(coefficients), points)]

        return [np.polyval(coefficients, points)], pullback
