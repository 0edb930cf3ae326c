"""Programs of kernel launches on one GPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Formula, Work
from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.gpu import Gpu
from mxloom_runtime.backends.cuda.libraries import cublas
from mxloom_runtime.backends.cuda.steps import Steps
from mxloom_runtime.backends.numpy import summation
from mxloom_runtime.backends.program import DeviceProgram
from mxloom_runtime.core.arrays import Array, DType

THREADS = 256
TILE = THREADS * sources.PER_THREAD
_WARP = 32
_MOST_BLOCKS = 1 << 20
"""Kernels cover any remaining elements with a grid-stride loop."""

Grid = tuple[int, int]
"""The number of blocks, and of threads in each."""


def grid_for(work: Work) -> Grid:
    kind, count, length = work
    if kind == "tiles":
        return -(-count // TILE), THREADS
    if kind == "threads":
        return min(-(-count // THREADS), _MOST_BLOCKS), THREADS
    threads = 1 << (length - 1).bit_length()
    return min(count, _MOST_BLOCKS), min(max(threads, _WARP), sources.MOST_THREADS)


@cache
def _kernel(cupy: Any, name: str, dtype: DType) -> Any:
    """CuPy compiles the kernel at its first launch, and caches it on disk."""
    text, options = sources.source_of(name, dtype)
    return cupy.RawKernel(text, name, options)


class Launches(DeviceProgram):
    """The first array of a call decides which precision of the kernel runs."""

    def __init__(
        self, gpu: Gpu, scratch: dict[str, Any] | None = None, steps: Steps | None = None
    ) -> None:
        self._gpu, self._steps = gpu, steps or Steps(gpu)
        self._scratch = {} if scratch is None else scratch
        self.run = self._steps.run

    def append(
        self,
        name: str,
        integers: tuple[int, ...],
        floats: tuple[float, ...],
        arrays: tuple[Any, ...],
        work: Work | None,
    ) -> None:
        assert work, f"the spec gives {name} no launch size"
        addresses = [0 if array is None else array.address for array in arrays]
        self.launch(name, sources.packed(integers, floats, addresses), arrays, grid_for(work))

    def formula(
        self, formula: Formula, gradient_of: int | None, settings: Array, arrays: Sequence[Any]
    ) -> None:
        name = formula.cuda_name if gradient_of is None else f"{formula.cuda_name}_{gradient_of}"
        count, addresses = arrays[0].size, [array.address for array in arrays]
        argument = sources.packed_formula(count, settings.tolist(), addresses)
        self.launch(name, argument, arrays, grid_for(("tiles", count, 1)))

    def launch(
        self, kernel: str, argument: Array, arrays: Sequence[Any], grid: Grid, varies: bool = False
    ) -> None:
        """`argument` holds the arrays' addresses. If it `varies`, every run reads it again."""
        given = [array for array in arrays if array is not None]
        assert all(array.gpu is self._gpu and array.flags.c_contiguous for array in given)
        function = _kernel(self._gpu.cupy, kernel, given[0].dtype)
        self._steps.add(partial(function, grid[:1], grid[1:], (argument,)), not varies, given)

    def multiply(self, product: Any, left: Any, right: Any) -> None:
        """Multiplies matrices, or batches of them, with cuBLAS."""
        is_deep = product.dtype == np.float32 and left.shape[-1] > summation.PRODUCT_DEPTH
        if is_deep or max(*left.shape, *right.shape) > cublas.LONGEST_AXIS:
            self.then(_multiply_in_parts, product, left, right)
        else:
            self._steps.add(self._gpu.cublas.multiplication(product, left, right), is_fixed=True)

    def then(self, function: Callable[..., object], *arguments: Any) -> None:
        self._steps.add(partial(function, *arguments), is_fixed=False)

    def allocate(self, size: int) -> Any:
        return self._gpu.empty((size,), np.dtype(np.uint8))


def _multiply_in_parts(product: Any, left: Any, right: Any) -> None:
    product[...] = summation.matmul(left, right)
