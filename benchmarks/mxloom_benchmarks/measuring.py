"""Times the libraries in interleaved runs, each in its own process."""

from __future__ import annotations

import json
import statistics
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mxloom_toolchain.command import Command

_TURN_SECONDS = 0.25
_REST_SECONDS = 0.15
"""Threads spin for a while after their work, which would slow the next contestant."""


class DisagreementError(Exception):
    pass


@dataclass
class Timing:
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int | None = None

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def spread(self) -> float:
        """The interquartile range, as a fraction of the median."""
        lower, _, upper = statistics.quantiles(self.seconds, method="inclusive")
        return (upper - lower) / self.median


class Worker:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self.result = np.array(self._read())

    def _read(self) -> Any:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise subprocess.CalledProcessError(self._process.wait(), self._process.args)
        return json.loads(line)

    def time(self, steps: int) -> tuple[float, int | None]:
        print(steps, file=self._process.stdin, flush=True)
        seconds, peak = self._read()
        time.sleep(_REST_SECONDS)
        return seconds, peak


@contextmanager
def started(command: Command) -> Iterator[Worker]:
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command.argv, stdin=pipe, stdout=pipe, env=command.env, text=True
    ) as child:
        yield Worker(child)


def in_turns(
    commands: Mapping[str, Command], rounds: int
) -> tuple[dict[str, Timing], dict[str, Any]]:
    """The time of a step, and the result, of each contestant."""
    with ExitStack() as stack:
        workers = {name: stack.enter_context(started(each)) for name, each in commands.items()}
        steps = dict.fromkeys(workers, 3)
        for name in [*workers] * 3:
            steps[name] = max(3, round(_TURN_SECONDS / workers[name].time(steps[name])[0]))
        timings = {name: Timing() for name in workers}
        for name in [*workers] * rounds:
            seconds, timings[name].peak_bytes = workers[name].time(steps[name])
            timings[name].seconds.append(seconds)
        return timings, {name: worker.result for name, worker in workers.items()}


def whole_runs(commands: Mapping[str, Command], rounds: int) -> dict[str, Timing]:
    timings = {name: Timing() for name in commands}
    for name in [*commands] * (rounds + 1):
        start = time.perf_counter()
        commands[name].check()
        timings[name].seconds.append(time.perf_counter() - start)
    # The first run filled the file cache.
    return {name: Timing(timing.seconds[1:]) for name, timing in timings.items()}


def require_agreement(title: str, results: Mapping[str, Any]) -> None:
    (first, ours), *others = results.items()
    for name, theirs in others:
        if (
            ours.shape != theirs.shape
            or not np.abs(ours - theirs).max() <= 1e-3 * np.abs(theirs).max()
        ):
            raise DisagreementError(f"{title}: {first} and {name} do not give the same result")
