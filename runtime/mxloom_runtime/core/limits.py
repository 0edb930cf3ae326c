"""Sizes far above real use. Beyond them a file or a call is refused, before it costs much."""

from __future__ import annotations

import math

from mxloom_runtime.core.errors import MXNetError

MAX_RANK = 32
MAX_ELEMENTS = 1 << 60
"""Of one shape, even a sparse one, so that its size in bytes fits in 64 bits."""
MAX_NODES = 1_000_000
"""Of one graph, in which an operator counts once for each of its outputs."""
MAX_OUTPUTS = 1 << 16
"""Of one operator."""
MAX_ARRAYS = 1_000_000
"""In one file."""
MAX_NESTING = 64
MAX_JSON_BYTES = 1 << 28


def require_possible(shape: tuple[int, ...]) -> None:
    if len(shape) > MAX_RANK:
        raise MXNetError(f"an array has at most {MAX_RANK} dimensions, not {len(shape)}")
    if (size := math.prod(filter(None, shape))) >= MAX_ELEMENTS:
        raise MemoryError(f"an array of {size} elements cannot be allocated")
