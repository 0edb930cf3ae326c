"""Operators that reorder or repeat the elements of one array."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow
from mxloom_runtime.backends.numpy.summation import wide_sum
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    conflict,
    product,
    unify,
)
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import (
    require_sizes,
    resolve_axes,
    resolve_axis,
    share_dtype,
)
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import lowers
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.tensor.view_lowering import GatheringLowering


class Transpose(Kernel):
    def order(self, rank: int) -> tuple[int, ...]:
        axes = self.settings["axes"]
        if not axes:
            return tuple(reversed(range(rank)))
        if len(axes) != rank:
            raise MXNetError(f"axes has {len(axes)} entries, but the data has {rank} dimensions")
        return resolve_axes(axes, rank)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        known = outputs[0] if inputs[0] is None else inputs[0]
        if known is not None:
            order = self.order(len(known))
            data = inputs[0] or (UNKNOWN,) * len(known)
            output = unify(outputs, 0, tuple(data[axis] for axis in order)) or ()
            inputs[0] = tuple(output[order.index(axis)] for axis in range(len(order)))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [inputs[0].transpose(self.order(inputs[0].ndim)).copy()]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [gradients[0].transpose(np.argsort(self.order(inputs[0].ndim)).tolist()).copy()]


class SwapAxis(Transpose):
    def order(self, rank: int) -> tuple[int, ...]:
        first, second = (resolve_axis(self.settings[name], rank) for name in ("dim1", "dim2"))
        return tuple({first: second, second: first}.get(axis, axis) for axis in range(rank))


class BroadcastTo(Kernel):
    def _target(self, shape: Shape) -> Shape:
        target = self.settings["shape"]
        require_sizes(target, "shape", 0)
        if len(target) != len(shape) or any(
            size != 1 and wanted and conflict(size, wanted)
            for size, wanted in zip(shape, target, strict=True)
        ):
            raise MXNetError("cannot broadcast ", shape, " to ", target)
        return tuple(wanted or size for size, wanted in zip(shape, target, strict=True))

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if inputs[0] is not None:
            unify(outputs, 0, self._target(inputs[0]))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [np.broadcast_to(inputs[0], self._target(inputs[0].shape)).copy()]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [sum_to_shape(gradients[0], inputs[0].shape)]


class Tile(Kernel):
    def _pairs(self, shape: Shape) -> list[tuple[int, int]]:
        """The repeats and the size on each axis of the output."""
        pairs = itertools.zip_longest(self.settings["reps"][::-1], shape[::-1], fillvalue=1)
        return list(pairs)[::-1]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        require_sizes(self.settings["reps"], "reps", 0)
        if inputs[0] is not None:
            unify(outputs, 0, tuple(map(product, self._pairs(inputs[0]))))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [np.tile(inputs[0], self.settings["reps"])]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        (data,) = inputs
        tiles = gradients[0].reshape([size for pair in self._pairs(data.shape) for size in pair])
        total = wide_sum(tiles, tuple(range(0, tiles.ndim, 2)))
        return [narrow(total, data.dtype).reshape(data.shape)]


class BroadcastLike(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        (lhs, rhs), own, other = shapes, self.settings["lhs_axes"], self.settings["rhs_axes"]
        if own is None and other is None:
            own, other = range(len(lhs)), range(len(rhs))
        if not own or len(own) != len(other or ()):
            raise MXNetError("needs as many axes of ", lhs, " as of ", rhs)
        sizes = list(lhs)
        for axis, source in zip(resolve_axes(own, len(lhs)), other, strict=True):
            sizes[axis] = rhs[resolve_axis(source, len(rhs))]
            if lhs[axis] not in (1, sizes[axis]):
                raise MXNetError("cannot broadcast ", lhs, " like ", rhs)
        return [tuple(sizes)]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        lhs, (shape,) = inputs[0], self.output_shapes(inputs[0].shape, inputs[1].shape)
        return [np.broadcast_to(lhs, shape).copy()], lambda grad: [sum_to_shape(grad, lhs.shape)]


@lowers(Transpose, SwapAxis)
class TransposeLowering(GatheringLowering):
    def views(self, data: Array) -> Sequence[Array]:
        assert isinstance(self.kernel, Transpose)
        return [data.transpose(self.kernel.order(data.ndim))]
