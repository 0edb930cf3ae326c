"""Data for tests."""

from __future__ import annotations

from typing import Any

from mxloom import io

__all__ = ["DummyIter"]


class DummyIter(io.DataIter):
    """Repeats the first batch of another iterator without end, to time a model alone."""

    def __init__(self, real_iter: Any) -> None:
        super().__init__(real_iter.batch_size)
        self.real_iter = real_iter
        self.provide_data = real_iter.provide_data
        self.provide_label = real_iter.provide_label
        self.the_batch = next(iter(real_iter))

    def next(self) -> Any:
        return self.the_batch
