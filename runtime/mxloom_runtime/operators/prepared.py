"""An operator's compiled calls for float32 inputs of fixed shapes, which eager calls repeat."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.backends.cpu import template
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.backends.cpu.program import FLOAT32, CpuProgram
from mxloom_runtime.backends.cpu.template import Template
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, choose


class Prepared:
    """It holds no arrays, so all calls and threads share it."""

    def __init__(self, lowering: Lowering, shape: Shape, training: bool, forward: Template) -> None:
        self._lowering, self.shape, self._training = lowering, shape, training
        self.forward = forward
        """Takes the output, and then the inputs."""
        self.saved = self if lowering.differentiates else None
        """What a call keeps for its backward pass."""
        self._backward: dict[tuple[bool, ...], tuple[list[int], Template | None]] = {}

    def backward(
        self,
        gradient: Array,
        inputs: Sequence[Array],
        output: Array,
        needed: Sequence[bool],
        targets: Sequence[Array | None],
    ) -> list[Array | None]:
        """It may write an input's gradient to its target, and return that."""
        if not (known := self._backward.get(key := tuple(needed))):
            known = self._backward[key] = self._prepare_backward(inputs, needed)
        positions, run = known
        results: list[Array | None] = [None] * len(inputs)
        arrays = [contiguous(gradient, FLOAT32), output, *inputs]
        for at in positions:
            if type(result := targets[at]) is not np.ndarray or result.dtype is not FLOAT32:
                result = np.empty(inputs[at].shape, FLOAT32)
            results[at] = result
            arrays.append(result)
        if positions and not (run and run(*arrays)):
            self._emit_backward(program := CpuProgram(), arrays, len(inputs), positions)
            program.run()
        return results

    def _prepare_backward(
        self, inputs: Sequence[Array], needed: Sequence[bool]
    ) -> tuple[list[int], Template | None]:
        positions = [at for at, n in enumerate(needed) if n and self._lowering.has_gradient(at)]
        shapes = [each.shape for each in inputs]

        def emit(program: Program, arrays: list[Array]) -> None:
            self._emit_backward(program, arrays, len(shapes), positions)

        operands = [self.shape, self.shape, *shapes, *(shapes[at] for at in positions)]
        return positions, template.record(emit, operands) if positions else None

    def _emit_backward(
        self, program: Program, arrays: Sequence[Array], count: int, positions: Sequence[int]
    ) -> None:
        gradient, output, *rest = arrays
        results = dict(zip(positions, rest[count:], strict=True))
        operands = Operands(rest[:count], output, self._training)
        head = gradient.reshape(self.shape)
        self._lowering.backward(program, operands, head, list(map(results.get, range(count))))


def prepare(kernel: Kernel, shapes: Sequence[Shape], training: bool) -> Prepared | None:
    """None if the shapes are invalid, or if its calls cannot be a template."""
    try:
        choice = choose(kernel, CPU, tuple((shape, FLOAT32) for shape in shapes))
        if not choice or choice[0].has_several_outputs:
            return None
        lowering, shape, _ = choice
        require_possible(shape)
    except Failure:
        return None

    def emit(program: Program, arrays: list[Array]) -> None:
        lowering.forward(program, Operands(arrays[1:], arrays[0], training))

    forward = template.record(emit, [shape, *shapes])
    return Prepared(lowering, shape, training, forward) if forward else None
