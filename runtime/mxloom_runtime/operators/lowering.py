"""How an operator becomes commands."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.backends.cpu.program import Commands
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel

ACTIVATIONS = {"relu": 1, "tanh": 2, "sigmoid": 3}
"""As the kernels number them. Each one's slope follows from its output."""


@dataclass
class Site:
    """One use of an operator with one output, on arrays that are all plain."""

    inputs: Sequence[Array]
    output: Array
    training: bool
    activation: int = 0
    """To apply to the output, if the lowering `activates`."""
    saved: Any = None


class Lowering:
    activates = False
    """It can apply an activation, and its gradient does not need its own output."""
    differentiates = True
    """If not, the NumPy kernel gives the gradient."""
    typed_inputs = slice(None)
    """Those that have the output's dtype. The kernels know what the others have."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.settings = kernel, kernel.settings

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        """The shapes have passed the operator's own checks."""
        return True

    def has_gradient(self, position: int) -> bool:
        return True

    def forward(self, program: Commands, site: Site) -> None:
        raise NotImplementedError

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        """Overwrites each result that is given: one for each input."""
        raise NotImplementedError
