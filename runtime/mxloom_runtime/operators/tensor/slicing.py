"""Operators that cut a regular block out of an array."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    unify,
)
from mxloom_runtime.operators.inference import resolve_axes, resolve_axis, share_dtype
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import lowers
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.tensor.view_lowering import GatheringLowering


class Slice(Kernel):
    def slices(self, shape: Shape) -> tuple[slice, ...]:
        begin, end, step = (self.settings[name] for name in ("begin", "end", "step"))
        step = () if set(step) == {None} else step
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
            if shape[axis] != UNKNOWN:
                sizes[axis] = len(range(shape[axis])[cut])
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
    always_stated = ("end",)

    def slices(self, shape: Shape) -> tuple[slice, ...]:
        axis = resolve_axis(self.settings["axis"], len(shape))
        begin, end, size = self.settings["begin"], self.settings["end"], shape[axis]
        if size != UNKNOWN and max(abs(begin), abs(end or 0)) > size:
            raise MXNetError("the slice reaches outside ", Axis(axis, len(shape)), " of ", shape)
        if size > 0 and not range(size)[begin:end]:
            raise MXNetError("the slice of ", Axis(axis, len(shape)), " of ", shape, " is empty")
        return (*[slice(None)] * axis, slice(begin, end))


class _Block(Differentiable):
    """A block of the first input. Only the shapes of the other inputs are used."""

    def block(self, *shapes: Shape) -> tuple[slice, ...]:
        """One slice for each axis, all inside the data."""
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [tuple(cut.stop - cut.start for cut in self.block(*shapes))]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, block = inputs[0], self.block(*(array.shape for array in inputs))

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros_like(data)
            result[block] = grad
            return [result]

        return [data[block]], pullback


class SliceLike(_Block):
    def block(self, *shapes: Shape) -> tuple[slice, ...]:
        data, like = shapes
        axes = resolve_axes(self.settings["axes"], len(data))
        if not axes and len(data) != len(like):
            raise MXNetError("without axes, ", data, " and ", like, " need the same rank")
        sizes = list(data)
        for axis in axes or range(len(data)):
            if axis >= len(like) or like[axis] > data[axis]:
                raise MXNetError("cannot cut ", Axis(axis, len(data)), " of ", data, " like ", like)
            sizes[axis] = like[axis]
        return tuple(slice(0, size) for size in sizes)


class Crop(_Block):
    def block(self, *shapes: Shape) -> tuple[slice, ...]:
        if not 1 <= len(shapes) <= 2 or any(len(shape) != 4 for shape in shapes):
            raise MXNetError("needs one or two inputs of 4 dimensions")
        data = shapes[0]
        sizes = shapes[1][2:] if len(shapes) == 2 else self.settings["h_w"]
        starts = self.settings["offset"]
        if len(sizes) != 2 or len(starts) != 2:
            raise MXNetError("offset and h_w need two entries each")
        if self.settings["center_crop"]:
            starts = tuple((whole - size) // 2 for whole, size in zip(data[2:], sizes, strict=True))
        cuts = [slice(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        if not all(0 <= c.start < c.stop <= n for c, n in zip(cuts, data[2:], strict=True)):
            raise MXNetError("cannot cut sizes ", sizes, " at ", starts, " out of ", data)
        return (slice(0, data[0]), slice(0, data[1]), *cuts)


class SliceAssign(Differentiable):
    def _block(self, shape: Shape) -> tuple[slice, ...]:
        return Slice(self.settings).slices(shape)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        unify(outputs, 0, inputs[0])
        part = inputs[1:] or [None]
        Slice(self.settings).infer_shapes(inputs[:1], part)
        inputs[1:] = part[: len(inputs) - 1]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        output, block = inputs[0].copy(), self._block(inputs[0].shape)
        output[block] = inputs[1] if inputs[1:] else self.settings["scalar"]

        def pullback(grad: Array) -> list[Array]:
            outside = grad.copy()
            outside[block] = 0
            return [outside, grad[block]][: len(inputs)]

        return [output], pullback


@lowers(Slice, SliceAxis)
class SliceLowering(GatheringLowering):
    def views(self, data: Array) -> Sequence[Array]:
        assert isinstance(self.kernel, Slice)
        return [data[self.kernel.slices(data.shape)]]
