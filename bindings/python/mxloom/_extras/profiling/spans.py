"""A program's own entries in a profile."""

from __future__ import annotations

import time
from typing import Self

from mxloom._extras.profiling.log import log

__all__ = ["Counter", "Domain", "Event", "Frame", "Marker", "Task"]


class Domain:
    """A group of tasks, frames, counters and markers."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __str__(self) -> str:
        return self.name

    def new_task(self, name: str) -> Task:
        return Task(self, name)

    def new_frame(self, name: str) -> Frame:
        return Frame(self, name)

    def new_counter(self, name: str, value: int | None = None) -> Counter:
        return Counter(self, name, value)

    def new_marker(self, name: str) -> Marker:
        return Marker(self, name)


class _Entry:
    def __init__(self, domain: Domain, name: str) -> None:
        self.domain, self.name = domain, name

    def __str__(self) -> str:
        return self.name


class Task(_Entry):
    """A span of time, from `start` to `stop`."""

    _started: int | None = None

    def start(self) -> None:
        self._started = time.monotonic_ns()

    def stop(self) -> None:
        started, self._started = self._started, None
        if log.is_on and started is not None:
            duration = (time.monotonic_ns() - started) / 1e3
            log.add("X", self.name, self.domain.name, ts=started / 1e3, dur=duration)


class Frame(Task):
    """A span that recurs, such as one step of training."""


class Event(Task):
    """A span that belongs to no domain."""

    def __init__(self, name: str) -> None:
        super().__init__(Domain("event"), name)


class Counter(_Entry):
    """A number whose changes are drawn over time."""

    def __init__(self, domain: Domain, name: str, value: int | None = None) -> None:
        super().__init__(domain, name)
        self._value = 0
        if value is not None:
            self.set_value(value)

    def set_value(self, value: int) -> None:
        self._value = value
        if log.is_on:
            log.add("C", self.name, self.domain.name, args={self.name: value})

    def increment(self, delta: int = 1) -> None:
        with log.lock:
            self.set_value(self._value + delta)

    def decrement(self, delta: int = 1) -> None:
        self.increment(-delta)

    def __iadd__(self, delta: int) -> Self:
        self.increment(delta)
        return self

    def __isub__(self, delta: int) -> Self:
        self.decrement(delta)
        return self


class Marker(_Entry):
    """An instant."""

    def mark(self, scope: str = "process") -> None:
        """`scope` is how far its line is drawn: `global`, `process` or `thread`."""
        if log.is_on:
            extent = scope[0] if scope in ("global", "process") else "t"
            log.add("i", self.name, self.domain.name, s=extent)
