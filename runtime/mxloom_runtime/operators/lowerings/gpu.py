"""The operators that a GPU lowers otherwise than the CPU does."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mxloom_runtime.backends.cpu.program import MOST_ARRAYS, Commands
from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.program import GpuProgram
from mxloom_runtime.backends.numpy.arithmetic import promoted_dtype
from mxloom_runtime.backends.numpy.summation import SEQUENTIAL_TERMS, accumulator
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.formats.params import DTYPES
from mxloom_runtime.operators.formula import Elementwise
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering, Site
from mxloom_runtime.operators.lowerings import elementwise, spatial

_LARGEST_SEARCH = 256


class Formula(elementwise.Formula):
    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel)
        assert isinstance(kernel, Elementwise)
        self.name = kernel.cuda_name

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        fits = len(shapes) + 3 <= MOST_ARRAYS and len(self.row) <= sources.MOST_REALS
        return fits and all(shape == output for shape in shapes)

    def add(self, program: Commands, suffix: str, arrays: Sequence[Array]) -> None:
        program.add(self.name + suffix, arrays, (arrays[0].size,), self.row)


class Softmax(elementwise.Softmax):
    differentiates = True
    logarithmic = False

    def _sizes(self, output: Array) -> Shape:
        return output.size // output.shape[-1], output.shape[-1], self.logarithmic

    def forward(self, program: Commands, site: Site) -> None:
        program.add("softmax_rows", (site.output, *site.inputs), self._sizes(site.output))

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        arrays = (*results, gradient, site.output)
        program.add("softmax_rows_backward", arrays, self._sizes(gradient))


class LogSoftmax(Softmax):
    logarithmic = True


class BatchNorm(spatial.BatchNorm):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return True


class Pooling(spatial.Pooling):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        # Finding the first of a window's equal maxima costs the square of its size.
        is_searched = self.settings["pool_type"] == "max"
        return super().accepts(shapes, output) and not (
            is_searched and math.prod(self._window(shapes[0]).kernel) > _LARGEST_SEARCH
        )


class Embedding(Lowering):
    typed_inputs = slice(1, None)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return not self.kernel.sparse_gradients()

    def has_gradient(self, position: int) -> bool:
        return position == 1

    def _sizes(self, site: Site) -> Shape:
        ids, table = site.inputs
        return ids.size, *table.shape, DTYPES.index(ids.dtype)

    def forward(self, program: Commands, site: Site) -> None:
        program.add("embed", (site.output, *site.inputs), self._sizes(site))

    def backward(
        self, program: Commands, site: Site, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        result = sums = results[1]
        assert isinstance(program, GpuProgram)
        assert result is not None
        assert sums is not None
        is_long = site.inputs[0].size > SEQUENTIAL_TERMS
        if (wider := (accumulator if is_long else promoted_dtype)(result.dtype)) != result.dtype:
            sums = program.scratch("sums", result.shape, wider)
        program.then(sums.fill, 0)
        arrays = (gradient, site.inputs[0], sums)
        program.add("embed_backward", arrays, (*self._sizes(site), is_long))
        if sums is not result:
            program.then(result.__setitem__, ..., sums)
