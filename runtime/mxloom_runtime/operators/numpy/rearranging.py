"""Operators whose every output element is an element of an input, or a constant."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.summation import summed
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import require_rank, require_sizes
from mxloom_runtime.operators.numpy.base import NumpyKernel, placeholder
from mxloom_runtime.operators.pullback import Result, no_gradient, summed_at


class Gathering(NumpyKernel):
    """The gradient follows from rearranging the elements' positions in the same way."""

    def rearrange(self, data: Array, fill: float) -> Array:
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        """For a `rearrange` that gives a view."""
        return [self.rearrange(placeholder(shapes[0]), 0).shape]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,) = inputs

        def pullback(grad: Array) -> list[Array]:
            # Position 0 stands for the constants, and is dropped.
            sources = self.rearrange(np.arange(1, data.size + 1).reshape(data.shape), 0)
            return [summed_at(sources, grad, data.size + 1)[1:]]

        return [self.rearrange(data, self.settings.get("constant_value", 0))], pullback


class Flip(Gathering):
    always_stated = ("axis",)

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.asarray(np.flip(data, self.settings["axis"]))


class Rot90(Gathering):
    always_stated = ("axes",)

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.rot90(data, self.settings["k"], self.settings["axes"])


class Roll(Gathering):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        self.rearrange(np.zeros((1,) * len(shapes[0])), 0)
        return shapes

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.roll(data, self.settings["shift"], self.settings["axis"])


class Diagonal(Gathering):
    def rearrange(self, data: Array, fill: float) -> Array:
        return data.diagonal(*(self.settings[name] for name in ("offset", "axis1", "axis2")))


class Trace(Diagonal):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [super().output_shapes(*shapes)[0][:-1]]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (diagonal,), pullback = super().evaluate(inputs, call)
        return [summed(diagonal, -1)], lambda grad: pullback(grad[..., None])


class DiagFlat(Gathering):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(math.prod(shapes[0]) + abs(self.settings["k"]),) * 2]

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.diagflat(data, self.settings["k"])


class Diag(DiagFlat):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if len(shapes[0]) == 1:
            return super().output_shapes(*shapes)
        return [self.rearrange(placeholder(shapes[0]), 0).shape]

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.diag(data, self.settings["k"])


class LowerTriangle(Gathering):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_rank(shapes[0], "data", 1, or_more=True)
        return [shapes[0] * 2 if len(shapes[0]) == 1 else shapes[0]]

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.tril(data, self.settings["k"])


class Resize(Gathering):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        require_sizes(self.settings["new_shape"], "new_shape", 0)
        return [self.settings["new_shape"]]

    def rearrange(self, data: Array, fill: float) -> Array:
        return np.resize(data, self.settings["new_shape"])


class Pad(Gathering):
    _EXTREMES = ("maximum", "minimum")
    _MODES = ("constant", "edge", "reflect", "symmetric", *_EXTREMES)

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        if settings["mode"] not in self._MODES or settings["reflect_type"] != "even":
            raise MXNetError(f"the mode is one of {', '.join(self._MODES)}, with even reflection")
        self._widths = tuple(map(int, re.findall(r"-?\d{1,18}", settings["pad_width"])))

    def pairs(self, rank: int) -> Sequence[tuple[int, ...]]:
        if len(self._widths) not in (1, 2, 2 * rank) or min(self._widths, default=0) < 0:
            raise MXNetError(f"{self.settings['pad_width']} is no padding for {rank} axes")
        widths = itertools.cycle(self._widths)
        return [(next(widths), next(widths)) for _ in range(rank)]

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        pairs = self.pairs(len(shapes[0]))
        return [tuple(size + sum(pair) for size, pair in zip(shapes[0], pairs, strict=True))]

    def rearrange(self, data: Array, fill: float) -> Array:
        mode = self.settings["mode"]
        options = {"constant_values": fill} if mode == "constant" else {}
        padded: Array = np.pad(data, self.pairs(data.ndim), mode, **options) if data.ndim else data
        return padded

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if self.settings["mode"] not in self._EXTREMES:
            return super().evaluate(inputs, call)
        (data,), pairs = inputs, self.pairs(inputs[0].ndim)
        stages = [data]
        for axis, pair in enumerate(pairs):
            widths = [pair if each == axis else (0, 0) for each in range(data.ndim)]
            stages.append(np.pad(stages[-1], widths, self.settings["mode"]))

        def pullback(grad: Array) -> list[Array]:
            search = np.argmax if self.settings["mode"] == "maximum" else np.argmin
            for axis in reversed(range(data.ndim)):
                start, source = pairs[axis][0], stages[axis]
                before, inner, after = np.split(grad, [start, start + source.shape[axis]], axis)
                grad, where = np.zeros_like(inner), search(source, axis, keepdims=True)
                outer = summed(before, axis, True) + summed(after, axis, True)
                np.put_along_axis(grad, where, outer, axis)
                grad += inner
            return [grad]

        return [stages[-1]], pullback


class DiagonalIndices(NumpyKernel):
    def output_dtype(self, *dtypes: DType) -> DType:
        return np.dtype(np.int64)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (data,) = shapes
        if len(data) < 2 or len(set(data)) > 1:
            raise MXNetError("needs at least two axes, all of one length, but got shape ", data)
        return [(len(data), data[0])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [np.stack(np.diag_indices_from(inputs[0]))], no_gradient


class UnravelIndex(NumpyKernel):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(len(self.settings["shape"]), *shapes[0])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        found = np.unravel_index(inputs[0].astype(np.int64), self.settings["shape"])
        return [np.stack(found)], no_gradient
