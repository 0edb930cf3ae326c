"""Mocks of CuPy's streams and graphs. Work runs at once, unless it is being captured."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any
from weakref import ref

from mxloom_runtime.backends.cuda.emulation import MisuseError
from mxloom_runtime.backends.cuda.emulation.devices import Allocation, Devices


class Graph:
    """Like a real one, it has copies of its kernels' arguments, and keeps no memory alive."""

    def __init__(self, devices: Devices) -> None:
        self._devices, self._device = devices, devices.current
        self._nodes: list[tuple[Callable[[], None], list[ref[Allocation]]]] = []

    def add(self, work: Callable[[], None], touched: Sequence[Allocation]) -> None:
        self._nodes.append((work, list(map(ref, touched))))

    def launch(self) -> None:
        if self._devices.current != self._device:
            raise MisuseError(f"a graph of device {self._device} was launched on another")
        self._devices.forbid_in_capture("launching a graph")
        self._devices.events["graph"] += 1
        for work, touched in self._nodes:
            if not all(each() for each in touched):
                raise MisuseError("a graph uses memory that has been freed")
            work()


class Stream:
    def __init__(self, devices: Devices, non_blocking: bool = False) -> None:
        self._devices, self._non_blocking = devices, non_blocking
        self.ptr = id(self)

    def __enter__(self) -> Stream:
        self._devices.thread.stream = self.ptr
        return self

    def __exit__(self, *_: Any) -> None:
        self._devices.thread.stream = 0

    def begin_capture(self) -> None:
        if not self._non_blocking:
            raise MisuseError("another thread's use of the default stream would end this capture")
        self._devices.forbid_in_capture("another capture")
        self._devices.thread.capture = self.ptr, Graph(self._devices)
        self._devices.captures[self._devices.current] += 1
        self._devices.events["capture"] += 1

    def end_capture(self) -> Graph:
        graph: Graph = self._devices.thread.capture[1]
        self._devices.thread.capture = None
        self._devices.captures[self._devices.current] -= 1
        return graph
