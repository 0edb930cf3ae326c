"""Validation of values on a GPU. Errors are deferred, so that an executor need not synchronize."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.gpu import Gpu

Blame = Callable[[], AbstractContextManager[Any]]
_MOST_PENDING = 1024
"""A program that never reads a result synchronizes after this many checks."""


class Checks:
    def __init__(self, gpu: Gpu) -> None:
        self._gpu, self._thread = gpu, threading.local()
        self._pending: deque[tuple[Any, Any, Callable[[Any], Exception], Blame]] = deque()

    @contextmanager
    def within(self, blame: Blame | None) -> Iterator[None]:
        """Defers checks inside a graph node. `blame` adds the node's name to a later error."""
        outer, self._thread.blame = getattr(self._thread, "blame", None), blame
        try:
            yield
        finally:
            self._thread.blame = outer

    def refuse(self, values: Any, is_bad: Any, error: Callable[[Any], Exception]) -> None:
        blame = getattr(self._thread, "blame", None)
        first = is_bad.reshape(-1).argmax(axis=0, keepdims=True)
        found = is_bad.take(first), values.take(first)
        self._pending.append((*found, error, blame or nullcontext))
        if not blame or len(self._pending) > _MOST_PENDING:
            self.settle()

    def settle(self) -> None:
        """Raises the first deferred error, and drops later ones, which may follow from it."""
        while check := self._next():
            is_bad, value, error, blame = check
            if self._gpu.call(is_bad.raw.get)[0]:
                self._pending.clear()
                with blame():
                    raise error(self._gpu.call(value.raw.get)[0])

    def _next(self) -> tuple[Any, Any, Callable[[Any], Exception], Blame] | None:
        # Another thread may take the last one.
        with suppress(IndexError):
            return self._pending.popleft()
        return None
