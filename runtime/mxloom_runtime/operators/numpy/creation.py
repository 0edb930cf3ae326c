"""Operators that make an array from their settings."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import require_sizes
from mxloom_runtime.operators.numpy.base import NumpyKernel
from mxloom_runtime.operators.pullback import Result, no_gradient


class _Source(NumpyKernel):
    def shape(self) -> Shape:
        raise NotImplementedError

    def values(self) -> Array:
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_sizes(self.shape(), "the shape", 0)
        return [self.shape()]

    def output_dtype(self, *dtypes: DType) -> DType:
        return np.dtype(str(self.settings["dtype"]))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [self.values()], no_gradient


class Arange(_Source):
    def _bounds(self) -> tuple[float, float]:
        start, stop = self.settings["start"], self.settings["stop"]
        return (0, start) if stop is None else (start, stop)

    def shape(self) -> Shape:
        start, stop = self._bounds()
        return (max(math.ceil((stop - start) / self.settings["step"]), 0),)

    def values(self) -> Array:
        values: Array = self._bounds()[0] + self.settings["step"] * np.arange(self.shape()[0])
        return values


class Eye(_Source):
    always_stated: Sequence[str] = ("M",)

    def shape(self) -> Shape:
        rows, columns = self.settings["N"], self.settings["M"]
        return rows, rows if columns is None else columns

    def values(self) -> Array:
        rows, columns = self.shape()
        return np.eye(rows, columns, self.settings.get("k", 0), self.settings["dtype"])


class Identity(Eye):
    always_stated = ()

    def shape(self) -> Shape:
        if len(shape := self.settings["shape"] or ()) != 2:
            raise MXNetError("", shape, " is not the shape of a matrix")
        return tuple(shape)


class Indices(_Source):
    def shape(self) -> Shape:
        return (len(self.settings["dimensions"]), *self.settings["dimensions"])

    def values(self) -> Array:
        return np.indices(self.settings["dimensions"])


class Logspace(_Source):
    def shape(self) -> Shape:
        return (self.settings["num"],)

    def values(self) -> Array:
        names = ("start", "stop", "num", "endpoint", "base")
        values: Array = np.logspace(*(self.settings[name] for name in names))
        return values


class Hanning(_Source):
    def shape(self) -> Shape:
        return (max(self.settings["M"], 0),)

    def values(self) -> Array:
        return np.hanning(self.settings["M"])


class Hamming(Hanning):
    def values(self) -> Array:
        return np.hamming(self.settings["M"])


class Blackman(Hanning):
    def values(self) -> Array:
        return np.blackman(self.settings["M"])


class FullLike(NumpyKernel):
    saves_operands = False

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        stated = self.settings.get("shape")
        return shapes if stated is None else [stated]

    def output_dtype(self, *dtypes: DType) -> DType:
        return np.dtype(self.settings["dtype"] or dtypes[0])

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (shape,), dtype = self.output_shapes(inputs[0].shape), self.output_dtype(inputs[0].dtype)
        output, call.saved = memory.zeros(shape, dtype, call.context), no_gradient
        output.fill(cast(self.settings.get("fill_value", 0), dtype))
        return [output]


class EmptyLike(FullLike):
    always_stated = ("dtype", "order", "subok", "shape")
