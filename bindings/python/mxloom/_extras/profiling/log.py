"""The events that the profiler has collected, and their statistics."""

from __future__ import annotations

import json
import os
import threading
import time
from collections import defaultdict
from typing import Any

from mxloom._support.calls import call

Statistics = dict[str, dict[str, list[float]]]
"""Count, total, least and greatest value, by category and name."""


class Log:
    def __init__(self) -> None:
        self.is_running = self.is_paused = False
        self.times_operators = True
        self.events: list[str] = []
        """As JSON, since every dump writes them all."""
        self.times: Statistics = defaultdict(dict)
        self.counters: Statistics = defaultdict(dict)
        self.lock = threading.RLock()

    def switch(self, *, running: bool | None = None, paused: bool | None = None) -> None:
        self.is_running = self.is_running if running is None else running
        self.is_paused = self.is_paused if paused is None else paused
        call("profiler.time_operators", self.is_on and self.times_operators)

    @property
    def is_on(self) -> bool:
        return self.is_running and not self.is_paused

    def add(self, phase: str, name: str, category: str, **fields: Any) -> None:
        """Adds an event in Chrome's trace format, whose times are microseconds."""
        event = {"name": name, "cat": category, "ph": phase, "pid": os.getpid()}
        event |= {"tid": threading.get_native_id(), "ts": time.monotonic_ns() / 1e3, **fields}
        with self.lock:
            self.events.append(json.dumps(event))
            if phase == "X":
                _tally(self.times[category], name, fields["dur"] / 1e3)
            elif phase == "C":
                _tally(self.counters[category], name, fields["args"][name])

    def gather_operators(self) -> None:
        for name, category, thread, start, duration in call("profiler.take_timings"):
            self.add("X", name, category, tid=thread, ts=start / 1e3, dur=duration / 1e3)


def _tally(table: dict[str, list[float]], name: str, value: float) -> None:
    count, total, least, greatest = table.get(name, (0, 0, value, value))
    table[name] = [count + 1, total + value, min(least, value), max(greatest, value)]


log = Log()
