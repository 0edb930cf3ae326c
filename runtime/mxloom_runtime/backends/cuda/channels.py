"""Sums over channels, in two passes, so that a few large channels still fill the GPU."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.program import GpuProgram

_WANTED_BLOCKS, _MOST_PARTS, _LEAST_PER_BLOCK = 1024, 256, 4096

Expansion = Callable[["GpuProgram", Sequence[Any], Sequence[int], Sequence[float]], None]


def _moments(
    program: GpuProgram,
    sizes: Sequence[int],
    x: Any,
    y: Any = None,
    y_means: Any = None,
    shifted: bool = False,
) -> tuple[Any, tuple[int, ...]]:
    """The moments of each part, and the layout with the number of parts."""
    outer, channels, inner = sizes[:3]
    parts = max(min(_WANTED_BLOCKS // channels, _MOST_PARTS, outer * inner // _LEAST_PER_BLOCK), 1)
    moments = program.scratch("moments", (channels, parts, 2), np.dtype(np.float64))
    layout = (outer, channels, inner, parts)
    program.launch("channel_moments", (x, moments, y, y_means), (*layout, shifted))
    return moments, layout


def _sums(
    averages: bool,
    program: GpuProgram,
    arrays: Sequence[Any],
    sizes: Sequence[int],
    reals: Sequence[float],
) -> None:
    sums, data = arrays
    moments, layout = _moments(program, sizes, data)
    program.launch("total_channels", (sums, moments), layout, (sizes[2] if averages else 1,))


def _statistics(
    program: GpuProgram, arrays: Sequence[Any], sizes: Sequence[int], reals: Sequence[float]
) -> None:
    mean, inverse, data, *moving = arrays
    moments, layout = _moments(program, sizes, data, data, shifted=True)
    program.launch("total_statistics", (data, moments, mean, inverse, *moving), layout, reals)


def _backward(
    program: GpuProgram, arrays: Sequence[Any], sizes: Sequence[int], reals: Sequence[float]
) -> None:
    of_data, of_gamma, of_beta, head, data, mean, inverse, scale = arrays
    uses_batch, is_fixed = sizes[3:]
    moments, layout = _moments(program, sizes, head, data, mean)
    means = program.scratch("means", (len(mean), 2), mean.dtype)
    totals = (means, moments, inverse, of_gamma, of_beta)
    program.launch("total_gradients", totals, (*layout, is_fixed))
    if of_data is not None:
        operands = (head, data, mean, inverse, scale, means if uses_batch else None)
        program.launch("scale_channels_backward", (of_data, *operands), layout)


EXPANSIONS: dict[str, Expansion] = {
    "average_rows": partial(_sums, True),
    "batch_norm_backward": _backward,
    "batch_statistics": _statistics,
    "sum_channels": partial(_sums, False),
}
