"""The emulated GPUs: their memory, the current device, and counters of their operations."""

from __future__ import annotations

import bisect
import ctypes
import math
import threading
import weakref
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from mxloom_runtime.backends.cuda.emulation import MisuseError
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape

_GUARD = 256
_POISON = 0xFF
"""A NaN in every floating-point dtype."""


class Allocation:
    """Filled with NaNs, and with guard bytes at both ends, to expose invalid accesses."""

    def __init__(self, size: int, device: int) -> None:
        self.size, self.device = size, device
        self._memory = np.full(size + 2 * _GUARD, _POISON, np.uint8)
        self.bytes = self._memory[_GUARD : _GUARD + size]
        self.start = self._memory.ctypes.data + _GUARD

    def is_overrun(self) -> bool:
        return bool(min(self._memory[:_GUARD].min(), self._memory[-_GUARD:].min()) != _POISON)


class Devices:
    capacity = 1 << 31
    """Bytes per GPU."""

    def __init__(self, count: int, shortage: Callable[[int, int, int], MemoryError]) -> None:
        self.count, self._shortage = count, shortage
        self.events: Counter[str] = Counter()
        """Counts synchronizations, uploads, copies between GPUs, graphs, and calls by name."""
        self.thread, self._lock = threading.local(), threading.Lock()
        """Each thread's current device, its stream, and the graph that it is capturing."""
        self.captures: Counter[int] = Counter()
        self._live: weakref.WeakValueDictionary[int, Allocation] = weakref.WeakValueDictionary()
        self._starts: list[int] = []
        self._at_most_used = 0

    @property
    def current(self) -> int:
        return getattr(self.thread, "current", 0)

    def select(self, device: int) -> None:
        if not 0 <= device < self.count:
            raise MisuseError(f"there is no device {device}")
        self.thread.current = device

    @property
    def stream(self) -> int:
        return getattr(self.thread, "stream", 0)

    def forbid_in_capture(self, what: str) -> None:
        if getattr(self.thread, "capture", None):
            raise MisuseError(f"{what} is not allowed while a graph is captured")

    def enqueue(self, stream: int, work: Callable[[], None], touched: Sequence[Allocation]) -> None:
        if stream != self.stream:
            raise MisuseError("work was queued on a stream other than the current one")
        captured, graph = getattr(self.thread, "capture", None) or (None, None)
        if graph and stream == captured:
            graph.add(work, touched)
        else:
            self.forbid_in_capture("work on another stream")
            work()

    def synchronize(self) -> None:
        if self.captures[self.current]:
            raise MisuseError("waiting for a device ends the capture of any thread")
        self.wait()

    def wait(self) -> None:
        self.forbid_in_capture("waiting")
        self.events["wait"] += 1

    def used(self) -> int:
        return sum(each.size for each in self._live.values() if each.device == self.current)

    def allocate(self, shape: Shape, dtype: DType) -> tuple[Array, Allocation]:
        self.forbid_in_capture("allocating")
        size = math.prod(shape) * dtype.itemsize
        with self._lock:
            if self._at_most_used + size > self.capacity and self.used() + size > self.capacity:
                raise self._shortage(size, self.used(), self.capacity)
            allocation = Allocation(size, self.current)
            self._live[allocation.start] = allocation
            bisect.insort(self._starts, allocation.start)
            self._at_most_used += size
            if len(self._starts) > 2 * len(self._live) + 64:
                self._starts = sorted(self._live)
                self._at_most_used = sum(each.size for each in self._live.values())
        return allocation.bytes.view(dtype).reshape(shape), allocation

    def holder_of(self, address: int, device: int, size: int = 1) -> Allocation:
        with self._lock:
            before = range(bisect.bisect(self._starts, address) - 1, -1, -1)
            found = next(filter(None, (self._live.get(self._starts[at]) for at in before)), None)
        if not found or address + size > found.start + found.size:
            raise MisuseError(f"{address:#x} is not in the memory of any device")
        if found.device != device:
            raise MisuseError(f"memory of device {found.device} was used as that of {device}")
        return found

    def copy_across(self, target: int, to: int, source: int, origin: int, size: int) -> None:
        self.forbid_in_capture("a copy between devices")
        self.holder_of(target, to, size)
        self.holder_of(source, origin, size)
        self.events["copy across"] += 1
        ctypes.memmove(target, source, size)
