"""Operators that join arrays along an axis, or split one."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.shape_convention import is_np_shape
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    conflict,
    is_indivisible,
    product,
    quotient,
    unify,
)
from mxloom_runtime.operators.inference import (
    common_shape,
    inserted,
    replaced,
    require_rank,
    resolve_axis,
)
from mxloom_runtime.operators.kernel import Kernel, NumberedOutputs
from mxloom_runtime.operators.lowering import Operands, lowers
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.tensor.view_lowering import GatheringLowering, ViewLowering


def _known_total(sizes: Sequence[int]) -> int:
    return sum(size for size in sizes if size != UNKNOWN)


class Concat(Kernel):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if not inputs:
            raise MXNetError("needs at least one input")
        known = [shape for shape in inputs + outputs if shape is not None]
        if not known:
            return
        first = known[0]
        axis = resolve_axis(self.settings["dim"], len(first))
        frame = replaced(first, axis, UNKNOWN)
        for shape in known:
            require_rank(shape, "every input", len(first))
            try:
                frame = common_shape((frame, replaced(shape, axis, UNKNOWN))) or frame
            except MXNetError:
                raise MXNetError(
                    "cannot join ", first, " and ", shape, " along ", Axis(axis, len(first))
                ) from None
        sizes = [shape[axis] if shape else UNKNOWN for shape in inputs]
        if sizes.count(UNKNOWN) == 1 and outputs[0] and outputs[0][axis] != UNKNOWN:
            if (left := outputs[0][axis] - _known_total(sizes)) < 0:
                raise MXNetError("the inputs do not fit in an output of shape ", outputs[0])
            sizes[sizes.index(UNKNOWN)] = left
        inputs[:] = [replaced(frame, axis, size) for size in sizes]
        unify(outputs, 0, replaced(frame, axis, UNKNOWN if UNKNOWN in sizes else sum(sizes)))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [np.concatenate(inputs, self.settings["dim"])]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        axis = self.settings["dim"]
        ends = list(itertools.accumulate(array.shape[axis] for array in inputs))
        return np.split(gradients[0], ends[:-1], axis)


class Stack(Kernel):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if not inputs:
            raise MXNetError("needs at least one input")
        shape, output = common_shape(inputs), outputs[0]
        if output is not None:
            require_rank(output, "the output", 1, or_more=True)
            shape = common_shape(
                (shape, replaced(output, resolve_axis(self.settings["axis"], len(output))))
            )
        if shape is not None:
            axis = resolve_axis(self.settings["axis"], len(shape) + 1)
            inputs[:] = [shape] * len(inputs)
            unify(outputs, 0, inserted(shape, axis, len(inputs)))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [np.stack(inputs, self.settings["axis"])]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return list(np.moveaxis(gradients[0], self.settings["axis"], 0))


class SliceChannel(Kernel):
    def output_names(self) -> Sequence[str]:
        return NumberedOutputs(self.settings["num_outputs"])

    def _part_shape(self, shape: Shape) -> Shape:
        count, axis = self.settings["num_outputs"], resolve_axis(self.settings["axis"], len(shape))
        place = (Axis(axis, len(shape)), " of ", shape)
        if is_indivisible(shape[axis], count):
            raise MXNetError(*place, f" cannot be split into {count} equal parts")
        if not self.settings["squeeze_axis"]:
            return replaced(shape, axis, quotient(shape[axis], count))
        if conflict(shape[axis], count):
            raise MXNetError("squeeze_axis needs ", *place, f" to have size {count}")
        return replaced(shape, axis) or (1,)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        count, squeezes, data = (
            self.settings["num_outputs"],
            self.settings["squeeze_axis"],
            inputs[0],
        )
        part = common_shape([*outputs, None if data is None else self._part_shape(data)])
        if part is None:
            return
        outputs[:] = [part] * count
        if squeezes and data and len(data) == 1:
            unify(inputs, 0, (count,))
        elif squeezes:
            unify(
                inputs, 0, inserted(part, resolve_axis(self.settings["axis"], len(part) + 1), count)
            )
        else:
            axis = resolve_axis(self.settings["axis"], len(part))
            unify(inputs, 0, replaced(part, axis, product((part[axis], count))))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        shape = self._part_shape(inputs[0].shape)
        parts = np.split(inputs[0], self.settings["num_outputs"], self.settings["axis"])
        return [part.reshape(shape) for part in parts]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        shape, axis = inputs[0].shape, self.settings["axis"] % inputs[0].ndim
        return [
            np.concatenate([part.reshape(replaced(shape, axis, -1)) for part in gradients], axis)
        ]


class ParameterConcat(Concat):
    """Inputs of unknown size split the remainder equally, like an RNN's two directions."""

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        super().infer_shapes(inputs, outputs)
        output = outputs[0]
        if output and output[axis := self.settings["dim"] % len(output)] != UNKNOWN:
            sizes = [shape[axis] if shape else UNKNOWN for shape in inputs]
            left, unknown = output[axis] - _known_total(sizes), sizes.count(UNKNOWN)
            if unknown and left > 0 and not left % unknown:
                sizes = [left // unknown if size == UNKNOWN else size for size in sizes]
                inputs[:] = [replaced(output, axis, size) for size in sizes]


class Split(Differentiable):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._is_np_shape = is_np_shape()

    def _count(self) -> int:
        return int(self.settings["sections"] or len(self.settings["indices"]))

    def output_names(self) -> Sequence[str]:
        count = self._count()
        return NumberedOutputs(count) if count > 1 else ["output"]

    def axis(self, shape: Shape) -> int:
        return resolve_axis(self.settings["axis"], len(shape))

    def allows_empty_parts(self) -> bool:
        return self._is_np_shape

    def _edges(self, shape: Shape) -> tuple[int, list[int]]:
        axis, sections = self.axis(shape), self.settings["sections"]
        size = shape[axis]
        if sections:
            # The first parts take what is left over.
            starts = [n * (size // sections) + min(n, size % sections) for n in range(sections)]
        edges = [*(starts if sections else self.settings["indices"]), size]
        edges, least = [min(edge, size) for edge in edges], int(not self.allows_empty_parts())
        if (
            len(edges) < 2
            or edges[0] < 0
            or any(b - a < least for a, b in itertools.pairwise(edges))
        ):
            raise MXNetError("the parts of ", Axis(axis, len(shape)), " of ", shape, " are empty")
        return axis, edges

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        axis, edges = self._edges(shapes[0])
        sizes = [stop - start for start, stop in itertools.pairwise(edges)]
        if not self.settings["squeeze_axis"]:
            return [replaced(shapes[0], axis, size) for size in sizes]
        if set(sizes) != {1}:
            raise MXNetError("squeeze_axis needs parts of size 1")
        return [replaced(shapes[0], axis) or (1,)] * len(sizes)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,) = inputs
        axis, edges = self._edges(data.shape)
        skipped, *parts = np.split(data, edges[:-1], axis)

        def pullback(*grads: Array) -> list[Array]:
            pieces = [grad.reshape(part.shape) for grad, part in zip(grads, parts, strict=True)]
            return [np.concatenate([np.zeros_like(skipped), *pieces], axis)]

        return list(map(np.reshape, parts, self.output_shapes(data.shape))), pullback


def split_settings(indices_or_sections: int | Sequence[int]) -> dict[str, Any]:
    """The settings of `_split_v2` for the argument of `split_v2`."""
    if not isinstance(indices_or_sections, int):
        return {"indices": (0, *indices_or_sections)}
    if indices_or_sections < 1:
        raise BadValueError(f"cannot split into {indices_or_sections} sections")
    return {"indices": (), "sections": indices_or_sections}


@lowers(SliceChannel)
class SplitLowering(GatheringLowering):
    is_only_for_plans = True

    def views(self, data: Array) -> Sequence[Array]:
        return np.split(data, self.settings["num_outputs"], self.settings["axis"])


@lowers(Concat, ParameterConcat)
class ConcatLowering(ViewLowering):
    def _parts(self, whole: Array) -> Sequence[Array]:
        axis = self.settings["dim"]
        ends = list(itertools.accumulate(shape[axis] for shape in self.shapes))
        return np.split(whole, ends[:-1], axis)

    def forward(self, program: Program, operands: Operands) -> None:
        for data, part in zip(operands.inputs, self._parts(operands.output), strict=True):
            program.add_scatter(part, operands.output, data)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        for result, part in zip(results, self._parts(gradient), strict=True):
            if result is not None:
                program.add_gather(result, part, gradient)
