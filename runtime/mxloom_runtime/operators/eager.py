"""Runs one operator eagerly, with a compiled kernel or its reference implementation."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import contiguous, placed
from mxloom_runtime.operators import degenerate
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Operands, choose
from mxloom_runtime.operators.prepared import Prepared


def forward(kernel: Kernel, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
    """The inputs and the results, which may be views of them, are in the context's memory."""
    back_end = back_end_of(call.context)
    signature = tuple([(array.shape, array.dtype) for array in inputs])
    choice = all(map(back_end.is_plain, inputs)) and choose(kernel, back_end, signature)
    if not choice or choice[0].is_only_for_plans:
        if degenerate.is_among(inputs):
            return degenerate.forward(kernel, inputs, call)
        return back_end.forward(kernel, inputs, call)
    lowering, shape, dtype = choice
    program = back_end.program()
    operands = Operands(inputs, back_end.empty(shape, dtype), call.training)
    lowering.forward(program, operands)
    program.run()
    call.saved = _Compiled(lowering, operands) if lowering.differentiates else None
    return [operands.output]


class _Compiled:
    """What a compiled forward pass saves for its backward pass."""

    def __init__(self, lowering: Lowering, operands: Operands) -> None:
        self.lowering, self.operands = lowering, operands


def move_operands(
    kernel: Kernel, inputs: Sequence[Array], outputs: Sequence[Array], call: Call
) -> None:
    """Makes the backward pass read these copies of what the forward pass read and wrote."""
    if isinstance(call.saved, _Compiled):
        call.saved.operands.inputs, call.saved.operands.output = inputs, outputs[0]
    elif kernel.saves_operands and not isinstance(call.saved, Prepared):
        back_end_of(call.context).forward(kernel, [array.copy() for array in inputs], call)


def backward(
    kernel: Kernel,
    gradients: Sequence[Array],
    inputs: Sequence[Array],
    outputs: Sequence[Array],
    needed: Sequence[bool],
    call: Call,
) -> Sequence[Gradient]:
    """The gradients may be anywhere, since a later operator may have run on another device."""
    back_end = back_end_of(call.context)
    gradients = [placed(gradient, call.context) for gradient in gradients]
    if isinstance(call.saved, Prepared):
        return call.saved.backward(gradients[0], outputs[0], list(inputs), list(needed))
    if not isinstance(call.saved, _Compiled):
        if degenerate.is_among(inputs) or degenerate.is_among(outputs):
            return degenerate.backward(kernel, gradients, inputs, outputs, needed, call)
        return back_end.backward(kernel, gradients, inputs, outputs, needed, call)
    lowering, operands = call.saved.lowering, call.saved.operands
    results = [
        np.empty_like(array) if needed[position] and lowering.has_gradient(position) else None
        for position, array in enumerate(operands.inputs)
    ]
    if any(result is not None for result in results):
        gradient = contiguous(gradients[0], operands.output.dtype).reshape(operands.output.shape)
        program = back_end.program()
        lowering.backward(program, operands, gradient, results)
        program.run()
    return results
