"""Lists of launches on one GPU, from the same commands that the CPU's kernels take."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from mxloom_runtime.backends.cpu.program import Commands
from mxloom_runtime.backends.cuda import channels, convolution, sources
from mxloom_runtime.backends.cuda.gpu import Gpu
from mxloom_runtime.backends.numpy import summation
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape

THREADS = 256
TILE = THREADS * sources.PER_THREAD
_WARP = 32
_MOST_BLOCKS = 1 << 20
"""The kernels loop over what is left."""

Grid = tuple[int, int]
"""The number of blocks, and of threads in each."""


def by_tile(count: int) -> Grid:
    return -(-count // TILE), THREADS


def by_element(count: int) -> Grid:
    return min(-(-count // THREADS), _MOST_BLOCKS), THREADS


def by_row(rows: int, length: int) -> Grid:
    threads = 1 << (length - 1).bit_length()
    return min(rows, _MOST_BLOCKS), min(max(threads, _WARP), sources.MOST_THREADS)


def _by_channel(sizes: Sequence[int]) -> Grid:
    return by_element(sizes[1])


def _by_unit(sizes: Sequence[int]) -> Grid:
    return by_element(sizes[0] * sizes[1])


_GRIDS: dict[str, Callable[[Sequence[int]], Grid]] = {
    "channel_moments": lambda sizes: by_row(sizes[1] * sizes[3], sizes[0] * sizes[2]),
    "draw_uniform": lambda sizes: by_element(sizes[0]),
    "embed": lambda sizes: by_element(sizes[0] * sizes[2]),
    "embed_backward": lambda sizes: by_element(sizes[0] * sizes[2]),
    "exchange_axes": lambda sizes: by_element(math.prod(sizes[:3])),
    "finish_product": lambda sizes: by_element(sizes[0]),
    "fold": lambda sizes: by_element(sizes[0] * sizes[6] * sizes[12] * sizes[13]),
    "fold_normalization": lambda sizes: by_element(sizes[0]),
    "gru_step": _by_unit,
    "gru_step_backward": _by_unit,
    "lstm_step": _by_unit,
    "lstm_step_backward": _by_unit,
    "pool": lambda sizes: by_element(sizes[1] * sizes[7] * sizes[12]),
    "pool_backward": lambda sizes: by_element(sizes[0] * sizes[6] * sizes[12]),
    "scale_channels": lambda sizes: by_element(math.prod(sizes[:3])),
    "scale_channels_backward": lambda sizes: by_element(math.prod(sizes[:3])),
    "softmax_loss_backward": _by_unit,
    "softmax_rows": lambda sizes: by_row(*sizes[:2]),
    "softmax_rows_backward": lambda sizes: by_row(*sizes[:2]),
    "total_channels": _by_channel,
    "total_gradients": _by_channel,
    "total_statistics": _by_channel,
    "unfold": lambda sizes: by_element(sizes[1] * sizes[7] * sizes[12] * sizes[13]),
}
"""Every other kernel works on tiles."""


@cache
def _kernel(cupy: Any, name: str, dtype: DType) -> Any:
    """CuPy compiles it at its first launch, and keeps the result on disk."""
    text, options = sources.source_of(name, dtype)
    return cupy.RawKernel(text, name, options)


def _run_in_turn(steps: Sequence[Callable[[], object]], held: object) -> None:
    """A launch has only the addresses of its arrays, so whoever can run it must hold them."""
    for step in steps:
        step()


class GpuProgram(Commands):
    """The kernels trust their commands. The first array that is given decides the dtype."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._steps: list[Callable[[], object]] = []
        self._held: list[object] = []
        self._scratch: dict[str, Any] = {}
        self.run = partial(gpu.call, _run_in_turn, self._steps, self._held)

    def add(
        self,
        kernel: str,
        arrays: Iterable[Array | None],
        sizes: Iterable[int],
        reals: Iterable[float] = (),
    ) -> None:
        given: list[Any] = list(arrays)
        numbers = list(sizes)
        match kernel:
            case "activate" | "activate_backward":
                self.launch(kernel, given, numbers[:1], numbers[1:])
            case _ if kernel in channels.EXPANSIONS:
                channels.EXPANSIONS[kernel](self, given, numbers, list(reals))
            case "multiply_matrices":
                product, left, right, bias = given
                self.multiply(product.reshape(numbers[:2]), left, right)
                if bias is not None or numbers[-1]:
                    layout = (product.size, numbers[1], numbers[-1])
                    self.launch("finish_product", (product, bias), layout)
            case _ if kernel in convolution.EXPANSIONS:
                convolution.EXPANSIONS[kernel](self, given, numbers)
            case _:
                self.launch(kernel, given, numbers, list(reals))

    def launch(
        self, kernel: str, arrays: Sequence[Any], sizes: Sequence[int], reals: Sequence[float] = ()
    ) -> None:
        command = np.zeros(1, sources.COMMAND)
        command["arrays"][0, : len(arrays)] = [0 if a is None else a.address for a in arrays]
        command["sizes"][0, : len(sizes)] = sizes
        command["reals"][0, : len(reals)] = reals
        grid = _GRIDS[kernel](sizes) if kernel in _GRIDS else by_tile(sizes[0])
        self.launch_with(kernel, command, arrays, grid)

    def launch_with(self, kernel: str, argument: Array, arrays: Sequence[Any], grid: Grid) -> None:
        """The argument has the addresses of the arrays. Each run passes what it then holds."""
        given = [array for array in arrays if array is not None]
        assert all(array.gpu is self._gpu and array.flags.c_contiguous for array in given)
        self._held.append(given)
        function = _kernel(self._gpu.cupy, kernel, given[0].dtype)
        self._steps.append(partial(function, grid[:1], grid[1:], (argument,)))

    def multiply(self, product: Any, left: Any, right: Any) -> None:
        """Matrices or stacks of them, by cuBLAS."""
        if product.ndim == 3 and len(product) == 1:
            product, left, right = product[0], left[0], right[0]
        if product.dtype == np.float32 and left.shape[-1] > summation.PRODUCT_DEPTH:
            self.then(_multiply_in_parts, product, left, right)
            return
        # Only `dot` takes a transposed matrix without copying it.
        function = self._gpu.cupy.dot if product.ndim == 2 else self._gpu.cupy.matmul
        self._steps.append(partial(function, left.raw, right.raw, out=product.raw))

    def then(self, function: Callable[..., object], *arguments: Any) -> None:
        self._steps.append(partial(function, *arguments))

    def scratch(self, purpose: str, shape: Shape, dtype: DType) -> Any:
        """Memory that later commands use again for the same purpose."""
        size = math.prod(shape) * dtype.itemsize
        if purpose not in self._scratch or self._scratch[purpose].size < size:
            # Earlier commands keep their smaller blocks, which doubling bounds.
            least = 2 * self._scratch[purpose].size if purpose in self._scratch else 0
            self._scratch[purpose] = self._gpu.empty((max(size, least),), np.dtype(np.uint8))
        return self._scratch[purpose][:size].view(dtype).reshape(shape)


def _multiply_in_parts(product: Any, left: Any, right: Any) -> None:
    product[...] = summation.matmul(left, right)
