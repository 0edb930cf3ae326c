"""Runs one operator at once: compiled where that is possible, and else by its NumPy kernel."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.back_end import back_end_of
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import contiguous, placed
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Site


def forward(kernel: Kernel, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
    """The inputs are in the memory of the call's context, and so are the results."""
    back_end = back_end_of(call.context)
    choice = all(map(back_end.is_plain, inputs)) and back_end.choose(
        kernel, tuple([(array.shape, array.dtype) for array in inputs])
    )
    if not choice:
        call.saved = None
        return back_end.forward(kernel, inputs, call)
    lowering, shape, dtype = choice
    program, site = back_end.program(), Site(inputs, back_end.empty(shape, dtype), call.training)
    lowering.forward(program, site)
    program.run()
    call.saved = _Compiled(lowering, site) if lowering.differentiates else None
    return [site.output]


class _Compiled:
    """What a compiled forward pass leaves for its backward pass."""

    def __init__(self, lowering: Lowering, site: Site) -> None:
        self.lowering, self.site = lowering, site


def move_operands(
    kernel: Kernel, inputs: Sequence[Array], outputs: Sequence[Array], call: Call
) -> None:
    """Makes the backward pass read these copies of what the forward pass read and wrote."""
    if isinstance(call.saved, _Compiled):
        call.saved.site.inputs, call.saved.site.output = inputs, outputs[0]
    elif kernel.saves_operands:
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
    if not isinstance(call.saved, _Compiled):
        return back_end.backward(kernel, gradients, inputs, outputs, needed, call)
    lowering, site = call.saved.lowering, call.saved.site
    results = [
        np.empty_like(array) if needed[position] and lowering.has_gradient(position) else None
        for position, array in enumerate(site.inputs)
    ]
    if any(result is not None for result in results):
        gradient = contiguous(gradients[0], site.output.dtype).reshape(site.output.shape)
        program = back_end.program()
        lowering.backward(program, site, gradient, results)
        program.run()
    return results
