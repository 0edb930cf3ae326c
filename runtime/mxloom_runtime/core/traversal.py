"""Topological sorting without recursion, for graphs of any depth."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def sources_first(heads: Iterable[T], sources_of: Callable[[T], Iterable[T]]) -> list[T]:
    """Depth first, left to right, each node after its sources."""
    order: list[T] = []
    seen: set[T] = set()
    path: list[T] = []
    pending = [iter(heads)]
    while pending:
        for node in pending[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                pending.append(iter(sources_of(node)))
                break
        else:
            pending.pop()
            if path:
                order.append(path.pop())
    return order
