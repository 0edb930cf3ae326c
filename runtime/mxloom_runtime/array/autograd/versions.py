"""Copy-on-write for the values that recorded steps keep for their gradients."""

from __future__ import annotations

from mxloom_runtime.core.arrays import Value
from mxloom_runtime.operators.sparse.values import copied


class Version:
    """What an array holds between two writes. It lives as long as a step refers to it."""

    __slots__ = ("__weakref__", "is_copy", "values")

    def __init__(self, values: Value) -> None:
        self.values, self.is_copy = values, False

    def preserve(self) -> None:
        """Copies the values out of the array's memory, which is about to be overwritten."""
        if not self.is_copy:
            self.values, self.is_copy = copied(self.values), True
