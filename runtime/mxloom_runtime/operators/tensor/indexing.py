"""Operators that read indices from an array (OP-9)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast, narrow, promote
from mxloom_runtime.backends.numpy.summation import accumulator, scattered
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DTypes, Gradient, Rows
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadIndexError
from mxloom_runtime.core.memory import is_on_gpu, on_host, refuse
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    unify,
)
from mxloom_runtime.operators.inference import (
    expect,
    fix_dtype,
    replaced,
    require_rank,
    resolve_axis,
    share_dtype,
)
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers


def positions_in(indices: Array, size: int, mode: str = "clip") -> Array:
    """Truncated int64 indices, all within `size`."""
    if indices.dtype.kind == "f":
        # Converting a float that int64 cannot hold is undefined.
        indices = np.where(indices == indices, promote(indices), 0).clip(-(2.0**62), 2.0**62)
    positions = indices.astype(np.int64, copy=False)
    if mode == "clip":
        return positions.clip(0, size - 1)
    if mode == "raise":
        refuse(
            positions,
            (positions < -size) | (positions >= size),
            lambda index: BadIndexError(f"the index {index} is out of range for a size of {size}"),
        )
    return positions % size


def summed_rows(positions: Array, rows: Array, shape: Shape) -> Rows:
    """Add up the rows that have the same position."""
    if is_on_gpu(rows):
        distinct, places = np.unique(on_host(positions), return_inverse=True)
        return Rows(distinct, _spread_rows(places, rows, (len(distinct), *shape[1:])), shape)
    order = np.argsort(positions, axis=None, kind="stable")
    distinct, starts = np.unique(positions.ravel()[order], return_index=True)
    ordered = rows.reshape(positions.size, *shape[1:])[order]
    sums = np.add.reduceat(ordered, starts, dtype=accumulator(rows.dtype))
    return Rows(distinct, narrow(sums, rows.dtype), shape)


def _spread_rows(positions: Array, rows: Array, shape: Shape) -> Array:
    """The same sums as a dense array."""
    if is_on_gpu(rows):
        return scattered(shape, positions.ravel(), rows.reshape(positions.size, *shape[1:]))
    result, sums = np.zeros(shape, rows.dtype), summed_rows(positions, rows, shape)
    result[sums.indices] = sums.values
    return result


class Take(Kernel):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data, indices = inputs
        if data is not None:
            axis = resolve_axis(self.settings["axis"], len(data))
            if indices is not None:
                unify(outputs, 0, replaced(data, axis, *indices))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (data, indices), axis = inputs, self.settings["axis"]
        return [data.take(positions_in(indices, data.shape[axis], self.settings["mode"]), axis)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        if not needed[0]:
            return [None, None]
        (data, indices), axis = inputs, self.settings["axis"] % inputs[0].ndim
        positions = positions_in(indices, data.shape[axis], self.settings["mode"])
        rows = np.moveaxis(gradients[0].reshape(replaced(data.shape, axis, -1)), axis, 0)
        total = _spread_rows(positions, rows, (data.shape[axis], *rows.shape[1:]))
        return [np.moveaxis(total, 0, axis), None]


class Pick(Kernel):
    def _axis(self, rank: int) -> int:
        return resolve_axis(self.settings["axis"], rank)

    def _output_shape(self, shape: Shape) -> Shape:
        kept = (1,) if self.settings["keepdims"] else ()
        return replaced(shape, self._axis(len(shape)), *kept) or (1,)

    def _chosen(self, data: Array, index: Array) -> tuple[Array, int]:
        axis = self._axis(data.ndim)
        positions = positions_in(index, data.shape[axis], self.settings["mode"])
        return positions.reshape(replaced(data.shape, axis, 1)), axis

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        data, index = inputs
        if data is not None:
            kept = (1,) if index is not None and len(index) == len(data) else ()
            expect(inputs, 1, replaced(data, self._axis(len(data)), *kept) or (1,), "index")
            unify(outputs, 0, self._output_shape(data))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        picked = np.take_along_axis(inputs[0], *self._chosen(*inputs))
        return [picked.reshape(self._output_shape(inputs[0].shape))]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        positions, axis = self._chosen(*inputs)
        result = np.zeros_like(inputs[0])
        np.put_along_axis(result, positions, gradients[0].reshape(positions.shape), axis)
        return [result, None]


class OneHot(Kernel):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if inputs[0] is not None:
            unify(outputs, 0, (*inputs[0], self.settings["depth"]))
        if outputs[0] is not None:
            require_rank(outputs[0], "the output", 1, or_more=True)
            unify(inputs, 0, outputs[0][:-1])

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        dtype = np.dtype(self.settings["dtype"])
        on, off = (
            dtype.type(cast(self.settings[name], dtype)) for name in ("on_value", "off_value")
        )
        hits = np.trunc(inputs[0])[..., None] == np.arange(self.settings["depth"])
        return [np.where(hits, on, off)]


class Embedding(Kernel):
    def sparse_gradients(self) -> Sequence[int]:
        return (1,) if self.settings["sparse_grad"] else ()

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        width = self.settings["output_dim"]
        expect(inputs, 1, (self.settings["input_dim"], width), "weight")
        if inputs[0] is not None:
            unify(outputs, 0, (*inputs[0], width))
        if outputs[0] is not None:
            require_rank(outputs[0], "the output", 1, or_more=True)
            unify(inputs, 0, outputs[0][:-1])

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if share_dtype(inputs, outputs, (1,)) is None:
            inputs[1] = outputs[0] = np.dtype(self.settings["dtype"])

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, weight = inputs
        return [weight.take(positions_in(data, len(weight)), 0)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        if not needed[1]:
            return [None, None]
        data, weight = inputs
        add_up = summed_rows if self.settings["sparse_grad"] else _spread_rows
        return [None, add_up(positions_in(data, len(weight)), gradients[0], weight.shape)]


class SparseEmbedding(Embedding):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({**settings, "sparse_grad": True})


@lowers(Pick)
class PickLowering(Lowering):
    primitives, gradient_primitives = ("pick_rows",), ("pick_rows_backward",)
    saved_inputs, saves_output = slice(1, None), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        is_last = self.settings["axis"] in (-1, len(shapes[0]) - 1)
        return is_last and self.settings["mode"] == "clip"

    def has_gradient(self, position: int) -> bool:
        return position == 0

    def forward(self, program: Program, operands: Operands) -> None:
        data, indices = operands.inputs
        program.pick_rows(
            output=operands.output,
            data=data,
            indices=indices,
            rows=indices.size,
            length=data.shape[-1],
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        result, indices = results[0], operands.inputs[1]
        assert result is not None
        program.pick_rows_backward(
            result=result,
            gradient=gradient,
            indices=indices,
            rows=indices.size,
            length=result.shape[-1],
        )


@lowers(Embedding)
class EmbeddingLowering(Lowering):
    primitives, gradient_primitives = ("embed",), ("spread_embedded",)
    typed_inputs, saved_inputs, saves_output = slice(1, None), slice(1), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return not self.kernel.sparse_gradients()

    def has_gradient(self, position: int) -> bool:
        return position == 1

    def forward(self, program: Program, operands: Operands) -> None:
        ids, table = operands.inputs
        program.embed(
            output=operands.output,
            ids=ids,
            table=table,
            count=ids.size,
            rows=table.shape[0],
            width=table.shape[1],
            id_type=ids.dtype,
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        result, ids = results[1], operands.inputs[0]
        assert result is not None
        program.spread_embedded(
            result=result,
            gradient=gradient,
            ids=ids,
            count=ids.size,
            rows=result.shape[0],
            width=result.shape[1],
            id_type=ids.dtype,
        )
