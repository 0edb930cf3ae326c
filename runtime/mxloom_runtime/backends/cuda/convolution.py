"""Convolution as a matrix product for each group, on as many samples at once as a bound allows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.program import GpuProgram

MOST_UNFOLDED = 1 << 26
"""Elements of scratch memory, unless one sample needs more."""


class _Part:
    """Some samples of the batch, and the two matrices that stand for their data and output."""

    def __init__(self, program: GpuProgram, sizes: Sequence[int], rows: slice, dtype: Any) -> None:
        groups, channels, filters = sizes[13:16]
        self.rows, self._program, self._samples = rows, program, rows.stop - rows.start
        self._filters, self._steps = groups * filters, sizes[1] * sizes[7]
        self._layout = (*sizes[:12], self._samples, groups * channels)
        width, depth = self._samples * self._steps, channels * sizes[2] * sizes[8]
        self.unfolded = program.scratch("unfolded", (groups, depth, width), dtype)
        self.product = program.scratch("product", (groups, filters, width), dtype)
        self.weight_shape = (groups, filters, depth)

    def unfold(self, data: Any) -> None:
        self._program.launch("unfold", (self.unfolded, data[self.rows]), self._layout)

    def fold(self, data: Any) -> None:
        self._program.launch("fold", (data[self.rows], self.unfolded), self._layout)

    def load_product(self, output: Any) -> None:
        sizes = (self._filters, self._samples, self._steps)
        self._program.launch("exchange_axes", (self.product, output[self.rows]), sizes)

    def store_product(self, output: Any, finishing: Sequence[Any], activation: int) -> None:
        sizes = (self._samples, self._filters, self._steps, activation)
        self._program.launch("exchange_axes", (output[self.rows], self.product, *finishing), sizes)


def _parts(program: GpuProgram, sizes: Sequence[int], dtype: Any) -> Iterator[_Part]:
    samples, groups, channels, filters = sizes[12:16]
    each = groups * max(channels * sizes[2] * sizes[8], filters) * sizes[1] * sizes[7]
    step = max(MOST_UNFOLDED // each, 1)
    for start in range(0, samples, step):
        yield _Part(program, sizes, slice(start, min(start + step, samples)), dtype)


def _forward(program: GpuProgram, arrays: Sequence[Any], sizes: Sequence[int]) -> None:
    output, data, weight, scale, shift, added = arrays
    for part in _parts(program, sizes, data.dtype):
        part.unfold(data)
        program.multiply(part.product, weight.reshape(part.weight_shape), part.unfolded)
        finishing = (scale, shift, None if added is None else added[part.rows])
        part.store_product(output, finishing, sizes[16])


def _backward_data(program: GpuProgram, arrays: Sequence[Any], sizes: Sequence[int]) -> None:
    result, gradient, weight = arrays
    for part in _parts(program, sizes, result.dtype):
        part.load_product(gradient)
        program.multiply(part.unfolded, weight.reshape(part.weight_shape).mT, part.product)
        part.fold(result)


def _backward_weight(program: GpuProgram, arrays: Sequence[Any], sizes: Sequence[int]) -> None:
    result, gradient, data = arrays
    for part in _parts(program, sizes, result.dtype):
        part.load_product(gradient)
        part.unfold(data)
        if part.rows.start:
            term = program.scratch("term", part.weight_shape, result.dtype)
            program.multiply(term, part.product, part.unfolded.mT)
            program.add_sum(result, [result, term])
        else:
            program.multiply(result.reshape(part.weight_shape), part.product, part.unfolded.mT)


EXPANSIONS: dict[str, Callable[[GpuProgram, Sequence[Any], Sequence[int]], None]] = {
    "convolve": _forward,
    "convolve_backward_data": _backward_data,
    "convolve_backward_weight": _backward_weight,
}
