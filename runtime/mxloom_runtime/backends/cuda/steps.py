"""The calls of a program on a GPU, which are replayed as CUDA graphs once it runs again."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any

from mxloom_runtime.abi import log, services
from mxloom_runtime.backends.cuda.gpu import Gpu

Step = Callable[[], object]

_FEWEST_IN_GRAPH = 3


class Steps:
    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._steps: list[tuple[Step, bool]] = []
        self._held: list[object] = []
        self._has_run = False
        self._replay: list[Step] | None = None

    def add(self, step: Step, is_fixed: bool, held: object = None) -> None:
        """A fixed step allocates nothing, and queues the same work in every run.

        A launch has only the addresses of its arrays, so `held` keeps them alive.
        """
        self._steps.append((step, is_fixed))
        self._held.append(held)

    def run(self) -> None:
        self._gpu.call(self._run)

    def _run(self) -> None:
        # The first run loads kernels and lets the libraries allocate, which a capture forbids.
        if self._has_run and self._replay is None:
            self._replay = list(self._with_graphs())
        for step in self._replay or (step for step, _ in self._steps):
            step()
        self._has_run = True

    def _with_graphs(self) -> Iterator[Step]:
        is_on = services.getenv("MXNET_ENABLE_CUDA_GRAPHS") != "0"
        for is_fixed, group in groupby(self._steps, lambda each: each[1]):
            steps = [step for step, _ in group]
            if is_on and is_fixed and len(steps) >= _FEWEST_IN_GRAPH:
                try:
                    steps = [self._captured(steps).launch]
                except RuntimeError as error:
                    # A capture runs nothing, so the steps can still run one by one.
                    log.warn(f"{self._gpu.context} runs a plan without a CUDA graph: {error}")
            yield from steps

    def _captured(self, steps: Sequence[Step]) -> Any:
        with self._gpu.lock, self._gpu.capture_stream as stream:
            stream.begin_capture()
            try:
                for step in steps:
                    step()
            finally:
                graph = stream.end_capture()
        return graph
