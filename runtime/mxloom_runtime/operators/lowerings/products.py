"""Matrix products."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.cpu.program import FLOAT32, Commands, Program, is_plain
from mxloom_runtime.backends.numpy.summation import matmul
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.lowering import Lowering, Site


def add_product(
    program: Commands,
    product: Array,
    left: Array,
    right: Array,
    bias: Array | None = None,
    activation: int = 0,
) -> None:
    """Each factor is a plain matrix or the transpose of one."""
    sizes = [len(left), right.shape[1], len(right)]
    for factor in (left, right):
        sizes += (factor.shape[1], 1) if factor.flags.c_contiguous else (1, len(factor))
    program.add("multiply_matrices", (product, left, right, bias), (*sizes, activation))


def multiply(left: Array, right: Array) -> Array:
    """`left @ right`, on the kernels' own threads where that is possible."""
    usable = all(each.ndim == 2 and (is_plain(each) or is_plain(each.T)) for each in (left, right))
    if not usable or left.shape[1] != len(right):
        return matmul(left, right)
    program, product = Program(), np.empty((len(left), right.shape[1]), FLOAT32)
    add_product(program, product, left, right)
    program.run()
    return product


class FullyConnected(Lowering):
    activates = True

    def forward(self, program: Commands, site: Site) -> None:
        data, weight, *bias = site.inputs
        samples = data.reshape(-1, weight.shape[1])
        add_product(
            program, site.output, samples, weight.T, next(iter(bias), None), site.activation
        )

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        data, weight = site.inputs[:2]
        head = gradient.reshape(-1, len(weight))
        if results[0] is not None:
            add_product(program, results[0], head, weight)
        if results[1] is not None:
            add_product(program, results[1], head.T, data.reshape(len(head), -1))
        if results[2:] and results[2] is not None:
            program.add("sum_channels", (results[2], head), (*head.shape, 1))


class Dot(Lowering):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return all(len(shape) == 2 for shape in shapes)

    def _factors(self, site: Site) -> list[Array]:
        flags = (self.settings["transpose_a"], self.settings["transpose_b"])
        return [each.T if flag else each for each, flag in zip(site.inputs, flags, strict=True)]

    def forward(self, program: Commands, site: Site) -> None:
        left, right = self._factors(site)
        add_product(program, site.output, left, right)

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        left, right = self._factors(site)
        pairs = {"transpose_a": (gradient, right.T), "transpose_b": (left.T, gradient)}
        for result, (flag, (first, second)) in zip(results, pairs.items(), strict=True):
            if result is not None and self.settings[flag]:
                add_product(program, result, second.T, first.T)
            elif result is not None:
                add_product(program, result, first, second)
