"""Repeats an update of many weights in one compiled call, for as long as it has the same arrays."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.compiled.program import NUMBERS, Program, is_plain
from mxloom_runtime.kernels.base import Array
from mxloom_runtime.kernels.formula import Elementwise
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.optimizer.base import Key, arrays_of
from mxloom_runtime.optimizer.builtin import ByOperator
from mxloom_runtime.optimizer.updater import Updater

Job = tuple[Updater, Key, NDArray, list[NDArray], list[NDArray]]
"""The sum of the gradients, which come first, updates the weight, which is then copied."""

_PART = 8192
"""So many elements are summed, updated and copied while they are in the cache."""


class Repeater:
    """The ordinary update has checked these arrays and made their states, so nothing can fail."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._owners: list[object] = []
        self._prepared: _Prepared | None = None

    def remember(self, jobs: list[Job]) -> None:
        """They have just been done in the ordinary way. Their lists must be their own."""
        self._jobs, self._owners, self._prepared = jobs, _owners(jobs), None

    def can_repeat(self, jobs: list[Job]) -> bool:
        if not jobs or jobs != self._jobs or _owners(jobs) != self._owners:
            return False
        self._prepared = self._prepared or _prepare(jobs)
        return self._prepared is not None and not self._prepared.optimizer.calls_host

    def repeat(self) -> None:
        assert self._prepared
        self._prepared.run()


def _owners(jobs: list[Job]) -> list[object]:
    return [(job[0].optimizer, job[0].states.get(job[1])) for job in jobs]


class _Prepared:
    def __init__(self, optimizer: ByOperator, kernel: Elementwise, jobs: Sequence[Job]) -> None:
        self.optimizer, self._names = optimizer, kernel.compiled_settings
        self._targets = [(index, weight.context.device_id) for _, index, weight, _, _ in jobs]
        self._settings = np.zeros((len(jobs), len(self._names)))
        self._defaults = kernel.settings
        parts = []
        for row, (updater, index, weight, gradients, copies) in zip(
            self._settings, jobs, strict=True
        ):
            groups = ([weight, *arrays_of(updater.states[index])], gradients, copies)
            for start in range(0, weight.size, _PART):
                pieces = (
                    [a.dense().ravel()[start : start + _PART] for a in each] for each in groups
                )
                parts.append(_part(kernel.compiled_name, row, *pieces))
        self._program = Program()
        self._program.add_side_by_side(parts)

    def run(self) -> None:
        optimizer, device, rates = self.optimizer, None, []
        for index, device_id in self._targets:
            if device_id != device:
                optimizer.select_device(device := device_id)
            rates.append(optimizer.advance(index))
        shared = {**self._defaults, **optimizer.shared_settings()}
        self._settings[:] = [shared[name] for name in self._names]
        for name, column in zip(("lr", "wd"), zip(*rates, strict=True), strict=True):
            if name in self._names:
                self._settings[:, self._names.index(name)] = column
        self._program.run()


def _part(
    kernel: str, settings: Array, own: list[Array], gradients: list[Array], copies: list[Array]
) -> Program:
    program, (weight, *states), gradient = Program(), own, gradients[0]
    if len(gradients) > 1:
        # A copy is about to be overwritten, so it can hold the sum until then.
        gradient = copies[0]
        program.add_sum(gradient, gradients)
    program.add(kernel, (settings, weight, weight, gradient, *states), (weight.size,))
    program.add_copies(weight, copies)
    return program


def _prepare(jobs: Sequence[Job]) -> _Prepared | None:
    optimizer, counts, arrays = jobs[0][0].optimizer, set(), []
    if not isinstance(optimizer, ByOperator) or optimizer.calls_host:
        return None
    for updater, index, weight, gradients, copies in jobs:
        states = arrays_of(updater.states.get(index))
        counts.add(len(states))
        arrays += [weight, *states, *gradients, *copies]
        if updater.optimizer is not optimizer or index not in updater.states:
            return None
    if len(counts) > 1 or not all(a.stype == "default" and is_plain(a.dense()) for a in arrays):
        return None
    if len({array.dense().ctypes.data for array in arrays}) < len(arrays):
        return None
    kernel = optimizer.kernel(counts.pop(), lr=0, wd=0)
    assert isinstance(kernel, Elementwise)
    return _Prepared(optimizer, kernel, jobs) if kernel.compiled_name in NUMBERS else None
