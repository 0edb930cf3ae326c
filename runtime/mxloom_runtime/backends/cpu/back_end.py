"""The CPU: compiled kernels for float32, and NumPy for the rest."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from mxloom_runtime.backends.arguments import Formula, UpdateOperands
from mxloom_runtime.backends.cpu import updates
from mxloom_runtime.backends.cpu.program import FLOAT32, NUMBERS, CpuProgram, aligned, is_plain
from mxloom_runtime.backends.numpy.back_end import NumPyBackEnd
from mxloom_runtime.core.arrays import Array


class CpuBackEnd(NumPyBackEnd):
    dtypes = (FLOAT32,)

    def aligned(self, size: int) -> Array:
        return aligned((size,), np.dtype(np.uint8))

    def offers(self, primitive: str) -> bool:
        return primitive in NUMBERS

    def offers_formula(self, formula: Formula, inputs: int) -> bool:
        # The name includes the formula's hash, so a changed formula is missing until it is
        # compiled.
        return formula.cpu_name in NUMBERS

    def is_plain(self, array: Array) -> bool:
        return is_plain(array)

    def program(self, scratch: dict[str, Array] | None = None) -> CpuProgram:
        return CpuProgram(scratch)

    def batched_updates(
        self, formula: Formula, weights: Sequence[UpdateOperands], settings: Array
    ) -> Callable[[], None] | None:
        return updates.batched(formula, weights, settings)


CPU = CpuBackEnd()
