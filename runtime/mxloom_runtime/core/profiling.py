"""Times operators while the profiler runs."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from mxloom_runtime.core.context import Context
from mxloom_runtime.core.devices import device_of

Timing = tuple[str, str, int, int, int]
"""Name, category, thread, start and duration; times are nanoseconds of the monotonic clock."""

is_on = False
_timings: deque[Timing] = deque()
_inside = threading.local()


def time_operators(active: bool) -> None:
    global is_on
    is_on = active


def take_timings() -> list[Timing]:
    return [_timings.popleft() for _ in range(len(_timings))]


@contextmanager
def timed(name: str, context: Context, is_custom: bool = False) -> Iterator[None]:
    """The operators that a custom one calls are listed under its name. A GPU is waited for."""
    outer: str = getattr(_inside, "custom", "")
    label = f"{name}::pure_python" if is_custom else f"{outer}::{name}" if outer else name
    _inside.custom = name if is_custom else outer
    start = time.monotonic_ns()
    try:
        yield
        if context.is_gpu:
            device_of(context).wait()
    finally:
        _inside.custom = outer
    if is_on:
        category = "Custom Operator" if is_custom or outer else "operator"
        duration = time.monotonic_ns() - start
        _timings.append((label, category, threading.get_native_id(), start, duration))
