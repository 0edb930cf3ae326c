"""Second derivatives of linear and bilinear operators, from their own two passes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.kernel import Kernel

_LINEAR = {
    *("Reshape", "Flatten", "expand_dims", "squeeze", "transpose", "SwapAxis", "sum", "mean"),
    *("broadcast_to", "broadcast_axis", "broadcast_add", "broadcast_sub", "tile", "repeat"),
    *("slice", "slice_axis", "Concat", "stack", "reverse"),
    *("_np_reshape", "_npx_reshape", "_np_transpose", "_np_sum", "_npi_mean"),
    *("_npi_add", "_npi_subtract"),
}
_BILINEAR = {
    *("FullyConnected", "Convolution", "Deconvolution", "dot", "batch_dot", "broadcast_mul"),
    *("_np_dot", "_npi_matmul", "_npi_multiply"),
}
"""Linear in each of the first two inputs. A third is a bias."""


class _Gradient(Kernel):
    """An operator's backward pass as an operator, from the head gradient and the inputs."""

    def __init__(self, kernel: Kernel) -> None:
        super().__init__({})
        self._kernel = kernel

    def _forward(self, inputs: Sequence[Array], call: Call) -> Array:
        return eager.forward(self._kernel, inputs, call)[0]


class _OfLinear(_Gradient):
    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return [self._forward(gradients, replace(call)), *[None] * len(gradients)]


class _OfDropout(_Gradient):
    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        """It multiplies by a mask, so it is its own transpose."""
        return [
            *eager.backward(self._kernel, gradients, inputs[1:], inputs[:1], [True], call),
            None,
        ]


class _OfBilinear(_Gradient):
    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        head, left, right, *bias = inputs
        variants = [
            [left, gradients[1], *map(np.zeros_like, bias)],
            [gradients[0], right, *gradients[2:]],
        ]
        terms: list[Array] = []
        results: list[Gradient] = []
        for position, operands in enumerate(variants):
            own, wanted = replace(call), [at == position for at in range(len(operands))]
            terms.append(self._forward(operands, own))
            results.append(
                eager.backward(self._kernel, [head], operands, terms[-1:], wanted, own)[position]
            )
        return [terms[0] + terms[1], *results, *[None] * len(bias)]


def gradient_kernel(name: str, kernel: Kernel) -> Kernel | None:
    if name == "Dropout":
        return _OfDropout(kernel)
    if name in _BILINEAR:
        return _OfBilinear(kernel)
    return _OfLinear(kernel) if name in _LINEAR else None
