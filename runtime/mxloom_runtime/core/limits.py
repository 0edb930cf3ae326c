"""Size limits, far above real use. A file or a call beyond one is rejected early."""

from __future__ import annotations

import math

from mxloom_runtime.core.errors import MXNetError

MAX_RANK = 32
MAX_ELEMENTS = 1 << 60
"""Per shape, even a sparse one, so that its size in bytes fits in 64 bits."""
MAX_NODES = 1_000_000
"""Per graph. An operator counts once for each of its outputs."""
MAX_OUTPUTS = 1 << 16
"""Per operator."""
MAX_ARRAYS = 1_000_000
"""Per file."""
MAX_NESTING = 64
MAX_JSON_BYTES = 1 << 28
MAX_PICKLE_OPCODES = 4_000_000
"""Enough for about 200,000 arrays."""
MAX_SAFETENSORS_HEADER_BYTES = 100_000_000
MAX_ONNX_BYTES = 2_000_000_000
"""Of a model's weights. Protocol Buffers allow 2 GiB, which leaves room for its nodes."""


def require_possible(shape: tuple[int, ...]) -> None:
    if len(shape) > MAX_RANK:
        raise MXNetError(f"an array has at most {MAX_RANK} dimensions, not {len(shape)}")
    if (size := math.prod(max(length, 1) for length in shape)) >= MAX_ELEMENTS:
        raise MemoryError(f"an array of {size} elements cannot be allocated")
