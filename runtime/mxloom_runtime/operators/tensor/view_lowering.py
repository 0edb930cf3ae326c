"""What the compiled forms of the operators that only move elements have in common."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.backends.arguments import MOST_AXES
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.lowering import Lowering, Operands


class ViewLowering(Lowering):
    primitives = gradient_primitives = ("gather_view", "scatter_view")
    saved_inputs, saves_output = slice(0), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        self.shapes = shapes
        return max(len(output), len(shapes[0])) <= MOST_AXES


class GatheringLowering(ViewLowering):
    """The outputs are views of the input, and no two have an element in common."""

    def views(self, data: Array) -> Sequence[Array]:
        raise NotImplementedError

    def forward(self, program: Program, operands: Operands) -> None:
        (data,), outputs = operands.inputs, (operands.output, *operands.others)
        for output, view in zip(outputs, self.views(data), strict=True):
            program.add_gather(output, view, data)

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (result,), heads = results, (gradient, *operands.others)
        assert result is not None
        if sum(head.size for head in heads) < result.size:
            program.add_zeros(result)
        for head, view in zip(heads, self.views(result), strict=True):
            program.add_scatter(view, result, head)
