"""The values and the state of one pass through a plan."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, Sparse, Value
from mxloom_runtime.core.context import Context
from mxloom_runtime.graph.plan.buffers import Buffer, Place, Slot
from mxloom_runtime.graph.symbol.graph import Node
from mxloom_runtime.operators.sparse.values import copied, copy_into, densified, moved, stored

Observer = Callable[[str, Value, Context], None]


class Frame:
    fixed: dict[Buffer, Array]
    """The arena's buffers and the bound ones, which prepared kernel calls point into."""
    prepared: dict[Node, Any]
    """What the prepared forward calls of each node keep for its gradient."""
    observer: Observer | None = None
    accumulating: Collection[Node] = ()
    """The variables whose gradients will be added to those they have."""
    replaced: Collection[Buffer] = ()
    """Those that were overwritten after the forward pass, and are now copies of what they held."""

    def __init__(self, random: np.random.Generator, operator_states: dict[Node, Any]) -> None:
        self.random, self.operator_states = random, operator_states
        self.passed: dict[Buffer, Any] = {}
        self.saved: dict[Node, Any] = {}
        """Like `prepared`, for the nodes that run Python code in each pass."""

    def __getitem__(self, slot: Slot) -> Any:
        buffer, shape = slot
        value = self.passed[buffer] if buffer.place is Place.PASSED else self.fixed[buffer]
        return value if value.shape == shape else value.reshape(shape)

    def store(self, slot: Slot, value: Value, avoiding: Sequence[Value] = ()) -> None:
        """One that is kept by reference is copied if it shares memory with any of `avoiding`."""
        buffer = slot.buffer
        if buffer.place is not Place.PASSED:
            copy_into(self[slot], value)
            return
        value = moved(value if buffer.may_be_sparse else densified(value), buffer.context)
        if not isinstance(value, Sparse):
            # The gradient of a sparse value may be a broadcast view, too large to expand.
            usable = buffer.may_be_sparse or (value.flags.c_contiguous and value.flags.writeable)
            if not usable or value.dtype != buffer.dtype:
                value = value.astype(buffer.dtype, order="C")
        if any(np.may_share_memory(stored(value), stored(other)) for other in avoiding):
            value = copied(value)
        self.passed[buffer] = value
