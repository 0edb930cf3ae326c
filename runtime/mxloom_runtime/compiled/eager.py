"""Runs one operator at once: compiled where that is possible, and else by its NumPy kernel."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.compiled import elementwise, products, spatial
from mxloom_runtime.compiled.lowering import Lowering, Site
from mxloom_runtime.compiled.program import FLOAT32, Program, is_plain
from mxloom_runtime.kernels.base import Array, Call, DTypes, Gradient, Kernel, Shape, Shapes

_BY_KERNEL_NAME: dict[str, type[Lowering]] = {
    each.__name__: each
    for each in (
        elementwise.Activation,
        elementwise.AddN,
        elementwise.Softmax,
        elementwise.SoftmaxOutput,
        products.Dot,
        products.FullyConnected,
        spatial.BatchNorm,
        spatial.Convolution,
        spatial.Pooling,
    )
}
_MOST_REMEMBERED = 64

Choice = tuple[Lowering, Shape]


def choose(kernel: Kernel, shapes: tuple[Shape, ...]) -> Choice | None:
    """The lowering for float32 inputs of these valid shapes, and the shape of its output."""
    choice: Choice | None
    try:
        choice = kernel.lowerings[shapes]
    except KeyError:
        if len(kernel.lowerings) >= _MOST_REMEMBERED:
            kernel.lowerings.clear()
        choice = kernel.lowerings[shapes] = _choose(kernel, shapes)
    return choice


def _choose(kernel: Kernel, shapes: tuple[Shape, ...]) -> Choice | None:
    is_formula = getattr(kernel, "compiled_name", "")
    kind = elementwise.Formula if is_formula else _BY_KERNEL_NAME.get(type(kernel).__name__)
    if not kind or len(kernel.output_names()) > 1:
        return None
    outputs: Shapes = [None]
    dtypes: DTypes = [None]
    kernel.infer_shapes(list(shapes), outputs)
    kernel.infer_dtypes([FLOAT32] * len(shapes), dtypes)
    lowering, shape = kind(kernel), outputs[0]
    usable = shape and dtypes[0] == FLOAT32 and lowering.accepts(shapes, shape)
    return (lowering, shape) if shape and usable else None


def forward(kernel: Kernel, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
    choice = all(map(is_plain, inputs)) and choose(kernel, tuple([a.shape for a in inputs]))
    if not choice:
        call.saved = None
        return kernel.forward(inputs, call)
    lowering, shape = choice
    program, site = Program(), Site(inputs, np.empty(shape, FLOAT32), call.training)
    lowering.forward(program, site)
    program.run()
    call.saved = _Compiled(lowering, site) if lowering.differentiates else None
    return [site.output]


class _Compiled:
    """What a compiled forward pass leaves for its backward pass."""

    def __init__(self, lowering: Lowering, site: Site) -> None:
        self.lowering, self.site = lowering, site


def backward(
    kernel: Kernel,
    gradients: Sequence[Array],
    inputs: Sequence[Array],
    outputs: Sequence[Array],
    needed: Sequence[bool],
    call: Call,
) -> Sequence[Gradient]:
    if not isinstance(call.saved, _Compiled):
        return kernel.backward(gradients, inputs, outputs, needed, call)
    lowering, site = call.saved.lowering, call.saved.site
    results = [
        np.empty_like(array) if needed[position] and lowering.has_gradient(position) else None
        for position, array in enumerate(site.inputs)
    ]
    if any(result is not None for result in results):
        gradient = np.ascontiguousarray(gradients[0], FLOAT32).reshape(site.output.shape)
        program = Program()
        lowering.backward(program, site, gradient, results)
        program.run()
    return results
