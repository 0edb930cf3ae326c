"""An operator's compiled calls for float32 inputs of fixed shapes, which eager calls repeat."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.backends.cpu import template
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.backends.cpu.program import FLOAT32, CpuProgram, native
from mxloom_runtime.backends.cpu.template import Template
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core import random
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, choose


class Prepared:
    """It holds no arrays, so all calls and threads share it. The compiled fast path reads it."""

    __slots__ = (
        *("_lowering", "_input_shapes", "_training"),
        *("shape", "forward", "saved", "random", "gradients"),
    )

    def __init__(
        self, lowering: Lowering, shapes: Sequence[Shape], training: bool, forward: Template
    ) -> None:
        """The output comes first, among the shapes and the template's arrays."""
        self._lowering, self._training, self.forward = lowering, training, forward
        self.shape, *self._input_shapes = shapes
        self.saved = self if lowering.differentiates else None
        """What a call keeps for its backward pass."""
        self.random = random.shared_generator()
        """For its `Call`. No lowering draws from it."""
        self.gradients: dict[tuple[bool, ...], tuple[Template | None, list[int]]] = {}
        """By the inputs that need one: a template, and the inputs whose gradients it writes."""

    def backward(
        self,
        gradient: Array,
        output: Array,
        inputs: list[Array],
        needed: list[bool],
    ) -> list[Array | None]:
        gradient, targets = contiguous(gradient, FLOAT32), [None] * len(inputs)
        results: list[Array | None]
        results = native.run_backward(self, gradient, output, inputs, needed, targets)
        if results is NotImplemented:
            positions = self.gradients[tuple(needed)][1]
            found = {at: np.empty(inputs[at].shape, FLOAT32) for at in positions}
            arrays = [gradient, output, *inputs, *found.values()]
            self._emit_backward(program := CpuProgram(), arrays, positions)
            program.run()
            results = list(map(found.get, range(len(inputs))))
        return results

    def prepare_gradients(self, needed: tuple[bool, ...]) -> tuple[Template | None, list[int]]:
        positions = [at for at, n in enumerate(needed) if n and self._lowering.has_gradient(at)]
        inputs = self._input_shapes
        shapes = [self.shape, self.shape, *inputs, *(inputs[at] for at in positions)]
        emit = partial(self._emit_backward, positions=positions)
        self.gradients[needed] = (template.record(emit, shapes) if positions else None, positions)
        return self.gradients[needed]

    def _emit_backward(
        self, program: Program, arrays: Sequence[Array], positions: Sequence[int]
    ) -> None:
        count, (gradient, output, *rest) = len(self._input_shapes), arrays
        results = dict(zip(positions, rest[count:], strict=True))
        operands = Operands(rest[:count], output, self._training)
        head = gradient.reshape(self.shape)
        self._lowering.backward(program, operands, head, list(map(results.get, range(count))))


def prepare(kernel: Kernel, shapes: Sequence[Shape], training: bool) -> Prepared | None:
    """None if the shapes are invalid, or if its calls cannot be a template."""
    try:
        choice = choose(kernel, CPU, tuple((shape, FLOAT32) for shape in shapes))
        if not choice or choice[0].is_only_for_plans:
            return None
        lowering, shape, _ = choice
        require_possible(shape)
    except Failure:
        return None

    def emit(program: Program, arrays: list[Array]) -> None:
        lowering.forward(program, Operands(arrays[1:], arrays[0], training))

    forward = template.record(emit, [shape, *shapes])
    return Prepared(lowering, [shape, *shapes], training, forward) if forward else None
