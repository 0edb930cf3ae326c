"""Statistics of what executors compute."""

from __future__ import annotations

import weakref
from collections.abc import Callable

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.patterns import compile_pattern
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.symbol.graph import names

Statistic = Callable[[NDArray], NDArray | list[NDArray]]


def _root_mean_square(array: NDArray) -> NDArray:
    value = np.sqrt(np.mean(np.square(array.to_array(), dtype=np.float64)))
    return NDArray(np.array([value], np.promote_types(array.dtype, np.float32)), array.context)


class Monitor:
    def __init__(
        self,
        interval: int,
        stat_func: Statistic | None,
        pattern: str,
        sort: bool,
        monitor_all: bool,
    ) -> None:
        self.interval, self.sort, self._monitors_all = interval, sort, monitor_all
        self._statistic = stat_func or _root_mean_square
        self._pattern = compile_pattern(pattern)
        self._tics = 0
        self._active = False
        self._entries: list[tuple[int, str, str]] = []
        # Weak, since each executor holds the monitor.
        self._executors: weakref.WeakKeyDictionary[Executor, None] = weakref.WeakKeyDictionary()

    def install(self, exe: Executor) -> None:
        self._executors[exe] = None
        exe.set_monitor_callback(self._observe, self._monitors_all)

    def tic(self) -> None:
        if self._tics % self.interval == 0:
            self._active, self._entries = True, []
        self._tics += 1

    def toc(self) -> list[tuple[int, str, str]]:
        for executor in list(self._executors):
            arguments = names(executor.symbol.graph.arguments)
            for name, array in zip(arguments, executor.arg_arrays, strict=True):
                self._observe(name, array)
        entries, self._entries, self._active = self._entries, [], False
        return sorted(entries, key=lambda entry: entry[1]) if self.sort else entries

    def toc_print(self) -> None:
        for step, name, text in self.toc():
            log.info(f"Batch: {step:7d} {name:30s} {text}")

    def _observe(self, name: str, array: NDArray) -> None:
        if self._active and self._pattern.match(name):
            result = self._statistic(array)
            values = [
                each.to_array() for each in (result if isinstance(result, list) else [result])
            ]
            text = "".join(f"{v[0] if v.shape == (1,) else v!s}\t" for v in values)
            self._entries.append((self._tics, name, text))
