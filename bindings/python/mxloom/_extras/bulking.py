"""MXNet can send operators to its engine in batches. Here each runs at once, whatever the size."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

__all__ = ["bulk", "set_bulk_size"]

_size = ContextVar("mxloom.bulk_size", default=0)


def set_bulk_size(size: int) -> int:
    """Returns the size that was set before."""
    previous = _size.get()
    _size.set(size)
    return previous


@contextmanager
def bulk(size: int) -> Iterator[None]:
    """Sets the size for a block of code."""
    previous = set_bulk_size(size)
    try:
        yield
    finally:
        set_bulk_size(previous)
