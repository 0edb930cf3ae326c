"""One step of an optimizer for many weights, as one program for the CPU's threads."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from mxloom_runtime.backends.cpu.program import NUMBERS, Program, is_plain
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.operators.formula import Elementwise

_PART = 8192
"""So many elements are summed, updated and copied while they are in the cache."""


class Operands(NamedTuple):
    own: list[Array]
    """The weight, then its states."""
    gradients: list[Array]
    """Their sum is the weight's gradient."""
    copies: list[Array]
    """They get the new weight."""


def can_fuse(kernel: Elementwise, arrays: Sequence[Array]) -> bool:
    return (
        kernel.compiled_name in NUMBERS
        and all(map(is_plain, arrays))
        and len({array.ctypes.data for array in arrays}) == len(arrays)
    )


class FusedUpdates:
    def __init__(self, kernel: Elementwise, weights: Sequence[Operands], settings: Array) -> None:
        """Each run reads `settings`, which has a row for each weight."""
        parts = []
        for row, operands in zip(settings, weights, strict=True):
            for start in range(0, operands.own[0].size, _PART):
                pieces = ([a.ravel()[start : start + _PART] for a in each] for each in operands)
                parts.append(_part(kernel.compiled_name, row, *pieces))
        program = Program()
        program.add_side_by_side(parts)
        self.run = program.run


def _part(
    kernel: str, settings: Array, own: list[Array], gradients: list[Array], copies: list[Array]
) -> Program:
    program, (weight, *states), gradient = Program(), own, gradients[0]
    if len(gradients) > 1:
        # A copy is about to be overwritten, so it can hold the sum until then.
        gradient = copies[0]
        program.add_sum(gradient, gradients)
    program.add(kernel, (settings, weight, weight, gradient, *states), (weight.size,))
    program.add_copies(weight, copies)
    return program
