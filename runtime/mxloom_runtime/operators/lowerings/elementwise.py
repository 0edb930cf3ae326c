"""Formulas, activations, sums and softmax."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.cpu.program import NUMBERS, Commands
from mxloom_runtime.backends.numpy.summation import FEW_TERMS
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.formula import Elementwise
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import ACTIVATIONS, Lowering, Site


def settings_row(kernel: Elementwise, settings: Mapping[str, Any]) -> Array:
    return np.array([settings[name] for name in kernel.compiled_settings], np.float64)


class Formula(Lowering):
    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        assert isinstance(kernel, Elementwise)
        self.name, self.row = kernel.compiled_name, settings_row(kernel, kernel.settings)
        self._differentiated = kernel.compiled_gradients

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        # The name is missing if the formula has changed since the kernels were built.
        return self.name in NUMBERS and all(shape == output for shape in shapes)

    def has_gradient(self, position: int) -> bool:
        return position in self._differentiated

    def add(self, program: Commands, suffix: str, arrays: Sequence[Array]) -> None:
        program.add(self.name + suffix, (self.row, *arrays), (arrays[0].size,))

    def forward(self, program: Commands, site: Site) -> None:
        self.add(program, "", (site.output, *site.inputs))

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        for position, result in enumerate(results):
            if result is not None:
                self.add(program, f"_{position}", (result, *site.inputs, gradient, site.output))


class Activation(Lowering):
    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        self.code = ACTIVATIONS.get(self.settings["act_type"], 0)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return bool(self.code)

    def forward(self, program: Commands, site: Site) -> None:
        program.add("activate", (site.output, *site.inputs), (site.output.size, self.code))

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        program.add(
            "activate_backward", (*results, gradient, site.output), (gradient.size, self.code)
        )


class AddN(Lowering):
    differentiates = False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return len(shapes) <= FEW_TERMS

    def forward(self, program: Commands, site: Site) -> None:
        program.add_sum(site.output, site.inputs)


def _add_softmax(program: Commands, site: Site) -> None:
    classes = site.output.shape[-1]
    program.add(
        "softmax_rows", (site.output, site.inputs[0]), (site.output.size // classes, classes)
    )


class Softmax(Lowering):
    differentiates = False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        is_last = self.settings["axis"] in (-1, len(output) - 1)
        return is_last and len(shapes) == 1 and self.settings["temperature"] in (None, 1)

    def forward(self, program: Commands, site: Site) -> None:
        _add_softmax(program, site)


class SoftmaxOutput(Lowering):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        unusual = ("use_ignore", "out_grad", "smooth_alpha")
        return (
            len(output) == 2
            and shapes[1] == output[:1]
            and self.settings["normalization"] != "valid"
            and not any(map(self.settings.get, unusual))
        )

    def has_gradient(self, position: int) -> bool:
        return position == 0

    def forward(self, program: Commands, site: Site) -> None:
        _add_softmax(program, site)

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        divisor = len(site.output) if self.settings["normalization"] == "batch" else 1
        arrays = (results[0], site.output, site.inputs[1])
        reals = (divisor, self.settings["grad_scale"])
        program.add("softmax_loss_backward", arrays, site.output.shape, reals)
