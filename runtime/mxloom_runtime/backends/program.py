"""A list of kernel calls that is prepared once and can be run many times, on any device."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import MOST_LISTED, Activation, Formula, SummedAxes, View
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.generated.primitives import Primitives


class Program(Primitives):
    """It keeps its arrays alive. They must be contiguous, and of a dtype that the back end has."""

    run: Callable[[], None]
    _scratch: dict[str, Array]

    def allocate(self, size: int) -> Array:
        """This many uninitialized bytes."""
        raise NotImplementedError

    def scratch(self, purpose: str, shape: Shape, dtype: DType) -> Any:
        """Memory that later calls reuse for the same purpose."""
        size = math.prod(shape) * dtype.itemsize
        if purpose not in self._scratch or self._scratch[purpose].size < size:
            # Earlier calls keep their smaller buffers. Doubling bounds the total.
            least = 2 * self._scratch[purpose].size if purpose in self._scratch else 0
            self._scratch[purpose] = self.allocate(max(size, least))
        return self._scratch[purpose][:size].view(dtype).reshape(shape)

    def formula(
        self, formula: Formula, gradient_of: int | None, settings: Array, arrays: Sequence[Array]
    ) -> None:
        """`arrays` has the result, the inputs and, for backward, the head gradient and output."""
        raise NotImplementedError

    def add_sum(self, total: Array, terms: Sequence[Array]) -> None:
        self.sum_arrays(total=total, terms=terms[:MOST_LISTED], count=total.size)
        for start in range(MOST_LISTED, len(terms), MOST_LISTED - 1):
            some = terms[start : start + MOST_LISTED - 1]
            self.sum_arrays(total=total, terms=[total, *some], count=total.size)

    def add_copies(self, source: Array, targets: Sequence[Array]) -> None:
        for start in range(0, len(targets), MOST_LISTED):
            some = targets[start : start + MOST_LISTED]
            self.copy_to_all(source=source, targets=some, count=source.size)

    def add_gather(self, output: Array, view: Array, data: Array) -> None:
        """Copies `view`, which is a view of `data`."""
        self.gather_view(
            data=data, output=output, count=output.size, start=0, view=View.of(view, data)
        )

    def add_scatter(self, view: Array, output: Array, data: Array) -> None:
        """Copies into `view`, which is a view of `output`."""
        self.scatter_view(
            output=output, data=data, count=data.size, start=0, view=View.of(view, output)
        )

    def add_zeros(self, output: Array) -> None:
        zeros = np.broadcast_to(np.zeros(1, output.dtype), output.size)
        self.add_gather(output, zeros, zeros[:1])

    def add_reduction(self, sums: Array, data: Array, axes: SummedAxes, divisor: int = 1) -> None:
        self.sum_axes(
            sums=sums, data=data, batches=axes.batches, layout=axes.layout, divisor=divisor
        )

    def fused(self, count: int) -> AbstractContextManager[FusedProgram]:
        """For elementwise calls on this many elements. It needs the primitive `gather_view`."""
        raise NotImplementedError

    def add_product(
        self,
        product: Array,
        left: Array,
        right: Array,
        bias: Array | None = None,
        activation: Activation = Activation.IDENTITY,
    ) -> None:
        """Adds a matrix multiplication.

        Each operand is contiguous, or the transpose of such a matrix.
        """
        (rows, depth), columns = left.shape, right.shape[1]
        left_strides = (depth, 1) if left.flags.c_contiguous else (1, rows)
        right_strides = (columns, 1) if right.flags.c_contiguous else (1, depth)
        self.multiply_matrices(
            product=product,
            left=left,
            right=right,
            bias=bias,
            rows=rows,
            columns=columns,
            depth=depth,
            left_row_stride=left_strides[0],
            left_column_stride=left_strides[1],
            right_row_stride=right_strides[0],
            right_column_stride=right_strides[1],
            activation=activation,
        )


class FusedProgram(Program):
    """Elementwise calls that all run on one piece of their arrays before the next piece."""

    def temporary(self, shape: Shape) -> Array:
        """Stands for an array of which only the current piece is ever in memory."""
        raise NotImplementedError


class DeviceProgram(Program):
    """A program for a GPU, where calls of array functions can be queued between the kernels."""

    def then(self, function: Callable[..., object], *arguments: Any) -> None:
        raise NotImplementedError
