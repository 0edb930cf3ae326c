"""Operators that cut a regular block out of an array."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.errors import MXNetError
from mxloom_runtime.kernels.base import (
    Array,
    Call,
    Gradient,
    Kernel,
    Shape,
    Shapes,
    unify,
)
from mxloom_runtime.kernels.inference import (
    resolve_axis,
)


class Slice(Kernel):
    def slices(self, shape: Shape) -> tuple[slice, ...]:
        begin, end, step = (self.settings[name] for name in ("begin", "end", "step"))
        if len(begin) != len(end) or len(step) not in (0, len(begin)):
            raise MXNetError("begin, end and step must have the same number of entries")
        if len(begin) > len(shape):
            raise MXNetError(f"begin has {len(begin)} entries, but the data has shape ", shape)
        if 0 in step:
            raise MXNetError("step cannot be 0")
        return tuple(itertools.starmap(slice, itertools.zip_longest(begin, end, step)))

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape = inputs[0]
        if shape is None:
            return
        sizes = list(shape)
        for axis, cut in enumerate(self.slices(shape)):
            sizes[axis] = len(range(shape[axis])[cut])
            if shape[axis] and not sizes[axis]:
                raise MXNetError(
                    "the slice of ", Axis(axis, len(shape)), " of ", shape, " is empty"
                )
        unify(outputs, 0, tuple(sizes))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [inputs[0][self.slices(inputs[0].shape)]]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        result = np.zeros_like(inputs[0])
        result[self.slices(result.shape)] = gradients[0]
        return [result]


class SliceAxis(Slice):
    def slices(self, shape: Shape) -> tuple[slice, ...]:
        axis = resolve_axis(self.settings["axis"], len(shape))
        begin, end, size = self.settings["begin"], self.settings["end"], shape[axis]
        if size and max(abs(begin), abs(end or 0)) > size:
            raise MXNetError("the slice reaches outside ", Axis(axis, len(shape)), " of ", shape)
        return (*[slice(None)] * axis, slice(begin, end))
