"""Batched updates: replays a step on the same weights and gradients in one compiled call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.arguments import UpdateOperands
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.operators.formula import Elementwise
from mxloom_runtime.training.optimizer.base import Key, arrays_of
from mxloom_runtime.training.optimizer.builtin import ByOperator
from mxloom_runtime.training.optimizer.updater import Updater

Job = tuple[Updater, Key, NDArray, list[NDArray], list[NDArray]]
"""One weight's update: its gradients are summed and applied, and the weight is then copied."""


class Repeater:
    """An unbatched update has validated these arrays and made their states, so nothing can fail."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._owners: list[object] = []
        self._prepared: _Prepared | None = None

    def remember(self, jobs: list[Job]) -> None:
        """Records jobs that have just run unbatched. Their lists must not be shared."""
        self._jobs, self._owners, self._prepared = jobs, _owners(jobs), None

    def can_repeat(self, jobs: list[Job]) -> bool:
        if not jobs or jobs != self._jobs or _owners(jobs) != self._owners:
            return False
        self._prepared = self._prepared or _prepare(jobs)
        return self._prepared is not None and self._prepared.fits_optimizer()

    def repeat(self) -> None:
        assert self._prepared
        self._prepared.run()


def _owners(jobs: list[Job]) -> list[object]:
    return [(job[0].optimizer, job[0].states.get(job[1])) for job in jobs]


class _Prepared:
    def __init__(self, optimizer: ByOperator, kernel: Elementwise, jobs: Sequence[Job]) -> None:
        self.optimizer, self._names = optimizer, kernel.formula.settings
        self._targets = [(index, updater.counted_on[index]) for updater, index, *_ in jobs]
        self._settings = np.zeros((len(jobs), len(self._names)))
        self._filled_from: object = None
        self._defaults, self._state_count = kernel.settings, len(_arrays(jobs[0])[0]) - 1
        weights = [
            UpdateOperands(*([a.dense() for a in each] for each in _arrays(job))) for job in jobs
        ]
        self._written = [array for job in jobs for array in (*_arrays(job)[0], *_arrays(job)[2])]
        back_end = back_end_of(jobs[0][2].context)
        self.update = back_end.batched_updates(kernel.formula, weights, self._settings)

    def fits_optimizer(self) -> bool:
        """Assigning one of the optimizer's attributes may require a different kernel."""
        optimizer, count = self.optimizer, self._state_count
        return not optimizer.calls_host and optimizer.fitted_count(count) == count

    def run(self) -> None:
        optimizer, selected, rates = self.optimizer, None, []
        for index, device in self._targets:
            if device is not selected:
                optimizer.select_device(selected := device)
            rates.append(optimizer.advance(index))
        # Most steps have the settings of the step before.
        if (current := (rates, optimizer.shared_settings())) != self._filled_from:
            self._fill_settings(*current)
            self._filled_from = current
        for array in self._written:
            array.before_write()
        assert self.update
        self.update()

    def _fill_settings(self, rates: Sequence[tuple[float, float]], own: Mapping[str, Any]) -> None:
        shared = {**self._defaults, **own}
        self._settings[:] = [shared[name] for name in self._names]
        for name, column in zip(("lr", "wd"), zip(*rates, strict=True), strict=True):
            if name in self._names:
                self._settings[:, self._names.index(name)] = column


def _arrays(job: Job) -> tuple[list[NDArray], ...]:
    updater, index, weight, gradients, copies = job
    return [weight, *arrays_of(updater.states[index])], gradients, copies


def _prepare(jobs: Sequence[Job]) -> _Prepared | None:
    optimizer = jobs[0][0].optimizer
    if not isinstance(optimizer, ByOperator) or optimizer.calls_host:
        return None
    for updater, index, *_ in jobs:
        is_known = index in updater.states and index in updater.counted_on
        if updater.optimizer is not optimizer or not is_known:
            return None
    count, *other_counts = {len(_arrays(job)[0]) - 1 for job in jobs}
    arrays = [array for job in jobs for group in _arrays(job) for array in group]
    _, *mixed = {array.context.is_gpu for array in arrays}
    if other_counts or mixed or any(array.stype != "default" for array in arrays):
        return None
    kernel = optimizer.kernel(count, lr=0, wd=0)
    assert isinstance(kernel, Elementwise)
    prepared = _Prepared(optimizer, kernel, jobs)
    return prepared if prepared.update else None
