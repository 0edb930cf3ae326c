"""An optimizer together with the states of its weights."""

from __future__ import annotations

import io
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.memory import placed
from mxloom_runtime.training.optimizer import states_file
from mxloom_runtime.training.optimizer.base import Key, Optimizer, State, arrays_of, copied
from mxloom_runtime.training.optimizer.snapshot import Saved, Snapshot


class StateServer(Protocol):
    def fetch_states(self, updater: Updater) -> None: ...
    def send_states(self, updater: Updater) -> None: ...


class Updater:
    server: StateServer | None = None
    """Set while a parameter server makes the updates, and so has the current states."""

    def __init__(self, optimizer: Optimizer) -> None:
        self.optimizer = optimizer
        self.states: dict[Key, State] = {}
        self._masters: dict[Key, NDArray] = {}
        self.counted_on: dict[Key, Context] = {}
        self.counts_by_device = True
        """False in a store, which may move a value to the device of its gradients."""

    def validate(self, index: Key, grad: NDArray, weight: NDArray) -> None:
        self.optimizer.validate(index, weight, grad)
        if index in self.states:
            self.optimizer.validate_state(index, weight, self.states[index])

    def apply(self, index: Key, grad: NDArray, weight: NDArray) -> None:
        self.validate(index, grad, weight)
        if scope.current().recording:
            with scope.entered(scope.changed(recording=False)):
                return self.apply(index, grad, weight)
        target = self._precise(index, weight)
        if target is not weight:
            grad = grad.duplicate(dtype=target.dtype)
        if index not in self.states:
            self.states[index] = self.optimizer.create_state(index, target)
        elif any(array.context is not weight.context for array in arrays_of(self.states[index])):
            self.states[index] = copied(self.states[index], weight.context)
        self.states[index] = self.optimizer.fitted_state(target, self.states[index])
        self._select_counts(index, weight.context if self.counts_by_device else HOST)
        self.optimizer.update(index, target, grad, self.states[index])
        if target is not weight:
            weight.write(target.value())
        return None

    def _select_counts(self, index: Key, device: Context) -> None:
        """A weight that moves from cpu(0) to gpu(0) keeps its count; copies on both have two."""
        previous = self.counted_on.get(index, device)
        self.counted_on[index] = previous if previous.device_id == device.device_id else device
        self.optimizer.select_device(self.counted_on[index])

    def _precise(self, index: Key, weight: NDArray) -> NDArray:
        """The float32 master copy of a float16 weight, or else the weight itself."""
        if weight.dtype != np.float16:
            return weight
        if not self.optimizer.multi_precision:
            if index not in self.states:
                log.warn("float16 loses small updates; give the optimizer multi_precision")
            return weight
        values, master = weight.dense(), self._masters.get(index)
        if master is None or master.shape != weight.shape:
            master = NDArray(values.astype(np.float32), weight.context)
        # An element that no longer matches was set by the user, and the copy must follow.
        kept = placed(master.dense(), weight.context)
        kept[...] = np.where(kept.astype(np.float16) == values, kept, values)
        self._masters[index] = NDArray(kept, weight.context)
        return self._masters[index]

    def snapshot(self, with_optimizer: bool, keys: Mapping[Key, Key] | None = None) -> Snapshot:
        """`keys` picks some indices, and gives the key under which each is saved."""
        if self.server:
            self.server.fetch_states(self)
        entries = {}
        for index, state in self.states.items():
            if keys is None or index in keys:
                counts = self.optimizer.counts_on(self.counted_on.get(index, HOST))
                saved = Saved(state, counts.get(index), self._masters.get(index))
                entries[keys[index] if keys else index] = saved
        described = self.optimizer if with_optimizer else None
        return Snapshot(entries, self.optimizer.num_update, described, self.optimizer)

    def restore(
        self, snapshot: Snapshot, indices: Mapping[Key, Sequence[Key]] | None = None
    ) -> None:
        """`indices` gives, for each saved key, all the indices that get a copy of its state."""
        self.take_states(snapshot, indices)
        if self.server:
            self.server.send_states(self)

    def take_states(
        self, snapshot: Snapshot, indices: Mapping[Key, Sequence[Key]] | None = None
    ) -> None:
        entries = {
            index: saved.claim()
            for key, saved in snapshot.entries.items()
            for index in ([key] if indices is None else indices[key])
        }
        self.optimizer = snapshot.optimizer or self.optimizer
        self.states = {index: saved.state for index, saved in entries.items()}
        self._masters = {i: saved.master for i, saved in entries.items() if saved.master}
        if snapshot.num_update is not None:
            counts = {i: saved.count for i, saved in entries.items() if saved.count is not None}
            self.optimizer.restore_counts(counts, snapshot.num_update)

    def get_states(self, dump_optimizer: bool) -> bytes:
        buffer = io.BytesIO()
        states_file.write(buffer, self.snapshot(dump_optimizer))
        return buffer.getvalue()

    def set_states(self, states: bytes) -> None:
        self.restore(
            states_file.read(io.BytesIO(states), len(states), "the states", self.optimizer)
        )
