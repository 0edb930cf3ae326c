"""One step of an optimizer for many weights, as one program for the CPU's thread pool."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from mxloom_runtime.backends.arguments import Formula, UpdateOperands
from mxloom_runtime.backends.cpu.program import NUMBERS, CpuProgram, is_plain
from mxloom_runtime.core.arrays import Array

_PART = 8192
"""The elements per chunk, which is summed, updated and copied while it is in the CPU's cache."""


def batched(
    formula: Formula, weights: Sequence[UpdateOperands], settings: Array
) -> Callable[[], None] | None:
    arrays = [array for operands in weights for group in operands for array in group]
    if formula.cpu_name not in NUMBERS or not all(map(is_plain, arrays)):
        return None
    if len({array.ctypes.data for array in arrays}) < len(arrays):
        return None
    parts = []
    for row, operands in zip(settings, weights, strict=True):
        for start in range(0, operands.own[0].size, _PART):
            pieces = ([a.ravel()[start : start + _PART] for a in each] for each in operands)
            parts.append(_part(formula, row, *pieces))
    program = CpuProgram()
    program.add_parallel(parts)
    return program.run


def _part(
    formula: Formula, settings: Array, own: list[Array], gradients: list[Array], copies: list[Array]
) -> CpuProgram:
    program, (weight, *states), gradient = CpuProgram(), own, gradients[0]
    if len(gradients) > 1:
        # A replica is about to be overwritten, so it can hold the sum until then.
        gradient = copies[0]
        program.add_sum(gradient, gradients)
    program.formula(formula, None, settings, (weight, weight, gradient, *states))
    program.add_copies(weight, copies)
    return program
