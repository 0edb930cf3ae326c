"""Vector and matrix norms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow
from mxloom_runtime.backends.numpy.summation import sum_of_squares, wide_sum
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.numpy.base import FLOAT64, floating
from mxloom_runtime.operators.numpy.linalg import require_finite
from mxloom_runtime.operators.numpy.reductions import Reducing

_OF_ALL_ELEMENTS, _FROBENIUS, _NUCLEAR = -2, 1, 2
"""Values of the setting `flag`. With any other, `ord` and the number of axes decide."""


class Norm(Reducing):
    hidden_outputs = 3
    always_stated = ("ord", "flag")

    def default_dtype(self, dtype: DType) -> DType:
        return floating(dtype)

    def _kind(self, rank: int) -> str:
        flag, order, count = self.settings["flag"], abs(self.settings["ord"]), len(self.axes(rank))
        if flag in (_OF_ALL_ELEMENTS, _FROBENIUS):
            return "euclidean"
        if count == 1 and flag != _NUCLEAR:
            return "extreme" if order == math.inf else "power"
        if count == 2 and (flag == _NUCLEAR or order in (1, 2, math.inf)):
            return "singular" if flag == _NUCLEAR or order == 2 else "extreme"
        raise BadValueError(f"there is no norm of order {self.settings['ord']} over {count} axes")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        self._kind(len(shapes[0]))
        return super().output_shapes(*shapes)

    def reduce(self, data: Array, axes: tuple[int, ...]) -> Any:
        kind, order = self._kind(data.ndim), self.settings["ord"]
        if kind == "euclidean":
            return np.sqrt(sum_of_squares(data, axes))
        named: Any = "nuc" if self.settings["flag"] == _NUCLEAR else order
        data = narrow(require_finite(data) if kind == "singular" else data, FLOAT64)
        return np.linalg.norm(data, named, axes)

    def spread(self, grad: Array, data: Array, output: Array) -> Any:
        kind, order, axes = self._kind(data.ndim), self.settings["ord"], self.axes(data.ndim)
        if kind == "singular":
            u, _, v = np.linalg.svd(np.moveaxis(data, axes, (-2, -1)), full_matrices=False)
            used = slice(0, 1) if order > 0 else slice(-1, None)
            used = slice(None) if self.settings["flag"] == _NUCLEAR else used
            return grad * np.moveaxis(u[..., used] @ v[..., used, :], (-2, -1), axes)
        if kind == "extreme":
            summed = (axes[abs(order) == math.inf],) if len(axes) == 2 else ()
            return grad * np.sign(data) * (wide_sum(np.abs(data), summed, True) == output)
        order = 2 if kind == "euclidean" else order
        slopes = np.sign(data) * (np.abs(data) / output) ** (order - 1)
        return grad * np.where((data == 0) | (order == 0), 0, slopes)
