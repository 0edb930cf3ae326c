"""How an operator becomes calls of the back ends' primitives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, DTypes
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    is_degenerate,
)
from mxloom_runtime.operators.kernel import Kernel

_CACHE_SIZE = 64


@dataclass
class Operands:
    """The arrays of one call of an operator. Each is contiguous and not empty."""

    inputs: Sequence[Array]
    output: Array
    training: bool
    activation: Activation = Activation.IDENTITY
    """To apply to the output, if the lowering `activates`."""
    saved: Any = None
    """Whatever forward wants to keep for backward."""
    others: Sequence[Array] = ()
    """The outputs after the first or, in backward, their gradients."""


class Lowering:
    """An operator's compiled form. Where it does not apply, the reference implementation runs."""

    primitives: tuple[str, ...] = ()
    """The primitives that `forward` calls. A back end needs all of them."""
    gradient_primitives: tuple[str, ...] = ()
    """The primitives that `backward` calls. Without them, the reference implementation runs."""
    activates = False
    """It can fuse an activation into its output, which its backward pass then must not read."""
    typed_inputs = slice(None)
    """The inputs that have the output's dtype."""
    saved_inputs = slice(None)
    """The inputs whose values `backward` reads. A plan reuses the memory of the others."""
    saves_output = True
    is_elementwise = False
    """Both passes make only calls that a `FusedProgram` takes, so a plan may fuse it."""
    is_only_for_plans = False
    """As one must be that has several outputs, or a `kept_size`."""
    trains = True
    """False if it lacks what its operator does in training, so that a plan then passes it over."""
    kept_size = 0
    """The length of `Operands.saved`, if the plan is to provide that in its arena."""

    def __init__(self, kernel: Kernel, back_end: BackEnd) -> None:
        self.kernel, self.settings, self.back_end = kernel, kernel.settings, back_end
        needed = self.gradient_primitives
        self.differentiates = bool(needed) and all(map(back_end.offers, needed))

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        """The shapes have passed the operator's own checks."""
        return True

    def has_gradient(self, position: int) -> bool:
        return True

    def forward(self, program: Program, operands: Operands) -> None:
        raise NotImplementedError

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        """`results` has an array to overwrite for each input whose gradient is wanted."""
        raise NotImplementedError


Choice = tuple[Lowering, Shape, DType]
"""With the shape and the dtype of the output."""
Signature = tuple[tuple[Shape, DType], ...]
"""The shapes and dtypes of the inputs."""

L = TypeVar("L", bound=type[Lowering])
_LOWERINGS: dict[type[Kernel], list[type[Lowering]]] = {}


def lowers(*kernels: type[Kernel]) -> Callable[[L], L]:
    """Registers a lowering for exactly these classes. A subclass computes something else."""

    def register(lowering: L) -> L:
        for kernel in kernels:
            _LOWERINGS.setdefault(kernel, []).append(lowering)
        return lowering

    return register


def has_lowering(kernel: type[Kernel]) -> bool:
    return kernel in _LOWERINGS


def choose(kernel: Kernel, back_end: BackEnd, inputs: Signature) -> Choice | None:
    """The lowering for inputs of these valid shapes and dtypes."""
    choice: Choice | None
    try:
        choice = kernel.lowerings[back_end, inputs]
    except KeyError:
        if len(kernel.lowerings) >= _CACHE_SIZE:
            kernel.lowerings.clear()
        choice = kernel.lowerings[back_end, inputs] = _choose(kernel, back_end, inputs)
    return choice


def _choose(kernel: Kernel, back_end: BackEnd, inputs: Signature) -> Choice | None:
    if back_end.is_gpu:
        from mxloom_runtime.operators.nn import cudnn

        if choice := _fitted(cudnn.lowering_of(kernel, back_end), kernel, back_end, inputs):
            return choice
    choices = (_fitted(kind, kernel, back_end, inputs) for kind in _LOWERINGS.get(type(kernel), ()))
    return next(filter(None, choices), None)


def _fitted(
    kind: type[Lowering] | None, kernel: Kernel, back_end: BackEnd, inputs: Signature
) -> Choice | None:
    if not kind or not all(map(back_end.offers, kind.primitives)):
        return None
    if len(kernel.output_names()) > 1 and not kind.is_only_for_plans:
        return None
    dtype, *others = {dtype for _, dtype in inputs[kind.typed_inputs]}
    if others or dtype not in back_end.dtypes:
        return None
    shapes = [shape for shape, _ in inputs]
    outputs: Shapes = [None] * len(kernel.output_names())
    dtypes: DTypes = [None] * len(outputs)
    kernel.infer_shapes(list(shapes), outputs)
    kernel.infer_dtypes([dtype for _, dtype in inputs], dtypes)
    shape = outputs[0]
    if shape is None or dtypes[0] != dtype or any(map(is_degenerate, (*shapes, shape))):
        return None
    lowering = kind(kernel, back_end)
    return (lowering, shape, dtype) if lowering.accepts(shapes, shape) else None
