"""The calls that eager operators repeat for float32 arrays on a CPU, by the shapes of those."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.operators import prepared
from mxloom_runtime.operators.lowering import has_lowering
from mxloom_runtime.operators.prepared import Prepared
from mxloom_runtime.operators.table import Operation

_MOST_CACHED = 4096

Key = tuple[Any, ...]
"""An operation's kernel, the training flag, and the shape of each input."""
cache: dict[Key, Prepared | None] = {}


def prepare(operation: Operation, key: Key) -> Prepared | None:
    """None sends the call down the general path, which also reports errors."""
    kernel, training, *shapes = key
    # The cache would keep it alive, and a custom operator's kernel holds objects of the host.
    if not has_lowering(type(kernel)):
        return None
    only_reads = len(shapes) <= operation.first_state and operation.keeps_dense
    found = prepared.prepare(kernel, shapes, training) if only_reads else None
    if len(cache) >= _MOST_CACHED:
        cache.clear()
    cache[key] = found
    return found
