"""What the compiled forms of the operators that resize or pad images have in common."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.lowering import Lowering, Operands

MOST_TAPS = 64
"""The kernel sums in float32."""


class Taps(NamedTuple):
    """For each tap, and each new position along an axis: an old position, and its weight."""

    places: Array
    weights: Array

    @classmethod
    def of(cls, places: Array, weights: Array) -> Taps:
        tables = np.array(places, np.int32, order="C"), np.array(weights, np.float32, order="C")
        for table in tables:
            # All calls share them.
            table.flags.writeable = False
        return cls(*tables)

    @classmethod
    def of_matrix(cls, weights: Array) -> Taps:
        """It has a row for each new position."""
        count = np.count_nonzero(weights, axis=1).max(initial=1)
        places = np.argsort(weights == 0, axis=1, kind="stable")[:, :count]
        return cls.of(places.T, np.take_along_axis(weights, places, 1).T)


def copying(sources: Array, old: int) -> tuple[Taps, Taps]:
    """The taps there and back, if each new position is an old one, or zero for a source of -1."""
    (copies,) = np.nonzero(sources >= 0)
    copies = copies[np.argsort(sources[copies], kind="stable")]
    originals = sources[copies]
    turns = np.arange(len(copies)) - np.searchsorted(originals, originals)
    places, weights = np.zeros((2, turns.max() + 1, old))
    places[turns, originals], weights[turns, originals] = copies, 1
    return Taps.of(sources[None].clip(0), sources[None] >= 0), Taps.of(places, weights)


class ResamplingLowering(Lowering):
    primitives: tuple[str, ...] = ("resample",)
    gradient_primitives = ("resample",)
    saved_inputs, saves_output = slice(0), False

    def taps(self, axis: int, old: int, new: int) -> tuple[Taps, Taps]:
        """Those of one axis, and those that take its gradient back."""
        raise NotImplementedError

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        self._sizes = list(zip(shapes[0][2:], output[2:], strict=False))
        is_planar = len(output) == 4 and shapes[0][:2] == output[:2]
        return is_planar and all(max(n) <= min(MOST_TAPS * min(n), 2**31 - 1) for n in self._sizes)

    def has_gradient(self, position: int) -> bool:
        return position == 0

    @cached_property
    def _axes(self) -> list[tuple[Taps, Taps]]:
        return [self.taps(axis, *sizes) for axis, sizes in enumerate(self._sizes, 2)]

    def forward(self, program: Program, operands: Operands) -> None:
        _resample(program, operands.output, operands.inputs[0], [taps for taps, _ in self._axes])

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        assert results[0] is not None
        _resample(program, results[0], gradient, [taps for _, taps in self._axes])


def _resample(program: Program, output: Array, data: Array, axes: Sequence[Taps]) -> None:
    rows, columns = axes
    program.resample(
        output=output,
        data=data,
        row_places=rows.places,
        row_weights=rows.weights,
        column_places=columns.places,
        column_weights=columns.weights,
        planes=math.prod(data.shape[:2]),
        height=data.shape[2],
        width=data.shape[3],
        new_height=output.shape[2],
        new_width=output.shape[3],
        row_taps=len(rows.places),
        column_taps=len(columns.places),
    )
