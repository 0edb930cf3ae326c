"""A module's optimizer and store, which the modules that share its parameters share too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from itertools import cycle
from typing import Any

from mxloom_runtime.abi import log
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.kvstore.choice import (
    choose_store,
    require_possible,
    updates_on_store_by_default,
)
from mxloom_runtime.training.kvstore.store import KVStore
from mxloom_runtime.training.module.numbered_states import numbers_by_name
from mxloom_runtime.training.module.replicas import Replicas, Work
from mxloom_runtime.training.optimizer import registry, states_file
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.repeater import Job, Repeater
from mxloom_runtime.training.optimizer.snapshot import Snapshot
from mxloom_runtime.training.optimizer.updater import Updater


class Optimization:
    def __init__(
        self,
        symbol: Symbol,
        replicas: Replicas,
        weights: Mapping[str, NDArray],
        kvstore: KVStore | str | None,
        optimizer: Optimizer | str,
        settings: Mapping[str, Any],
        update_on_kvstore: bool | None,
    ) -> None:
        """Touches neither the store nor the weights; `start` does."""
        copies = len(replicas.executors)
        self.store = choose_store(kvstore, copies)
        if update_on_kvstore is None:
            sizes = (weight.size for weight in weights.values())
            update_on_kvstore = updates_on_store_by_default(kvstore, sizes)
        self.on_store = bool(self.store and update_on_kvstore)
        require_possible(self.store, self.on_store)
        self._indices: dict[Key, Sequence[Key]] = {
            name: [name] if self.on_store else range(i * copies, (i + 1) * copies)
            for i, name in enumerate(weights)
        }
        self._weights = weights
        self._trained = [name for name, _, _ in replicas.trained(list(weights))]
        idx2name: dict[Key, str] = dict(enumerate(weights))
        if not self.on_store:
            idx2name = {index: name for name in weights for index in self._indices[name]}
        rescale_grad = 1 / replicas.batch_size
        if self.store:
            rescale_grad = 1 / self.store.total("samples", [replicas.batch_size])[0]
        if isinstance(optimizer, str):
            known = {"rescale_grad": rescale_grad, "sym": symbol, "param_idx2name": idx2name}
            optimizer = registry.create(optimizer, {**known, **settings})
        else:
            if optimizer.rescale_grad != rescale_grad:
                log.warn(
                    f"the optimizer's rescale_grad is {optimizer.rescale_grad}, not one over the "
                    f"batch size ({rescale_grad})"
                )
            optimizer.idx2name = optimizer.idx2name or idx2name
        self.updater = Updater(optimizer)
        self._repeater = Repeater()

    def start(self, replicas: Replicas, previous: Optimization | None) -> None:
        if self.store:
            if not previous or previous.store is not self.store:
                self.store.require_unused(self._weights)
            self.store.put_all(dict(self._weights.items()))
            if self.on_store:
                self.store.use_updater(self.updater)
            if self.on_store or self.store.distributed:
                for name in self._weights:
                    self.store.pull(name, replicas.copies(name), ignore_sparse=False)
        self._weights = {name: replicas.copies(name)[0] for name in self._weights}

    def write_through(self, replicas: Replicas, values: Mapping[str, NDArray]) -> None:
        names = [name for name in values if name in self._indices]
        if self.store and self.on_store and names:
            self.store.put_all({name: values[name] for name in names})
            for name in names if self.store.distributed else ():
                self.store.pull(name, replicas.copies(name), ignore_sparse=False)

    def update(self, replicas: Replicas, names: Sequence[str]) -> None:
        work = replicas.trained(names)
        with self.store.lock if self.store else nullcontext():
            jobs = self._jobs(work)
            if not self._repeater.can_repeat(jobs):
                self._update_in_turn(work)
                self._repeater.remember(jobs)
                return
            if self.store and not self.on_store:
                self.store.sum_gradients(work)
            self._repeater.repeat()

    def _jobs(self, work: Work) -> list[Job]:
        if not all(name in self._indices for name, _, _ in work):
            return []
        if self.store and self.on_store:
            return self.store.jobs(work)
        return [
            (self.updater, index, weight, [gradient], [])
            for name, gradients, weights in work
            for index, gradient, weight in zip(
                self._indices[name], gradients, weights, strict=False
            )
        ]

    def _validate(self, work: Work) -> None:
        for name, gradients, weights in work:
            if len(self._indices.get(name, ())) != (1 if self.on_store else len(weights)):
                raise MXNetError(f"the optimizer was set up without '{name}', or on other contexts")
            self.updater.validate(self._indices[name][0], gradients[0], weights[0])

    def _update_in_turn(self, work: Work) -> None:
        with self.store.checking() if self.store else nullcontext():
            self._validate(work)
        if self.store and self.on_store:
            self.store.update_weights(work, ignore_sparse=False)
            return
        if self.store:
            self.store.sum_gradients(work)
        # One context after another, as in MXNet: Nadam's steps depend on the order.
        for copy in range(len(work[0][2]) if work else 0):
            for name, gradients, weights in work:
                self.updater.apply(self._indices[name][copy], gradients[copy], weights[copy])

    def save_states(self, fname: str) -> None:
        names = {indices[0]: name for name, indices in self._indices.items()}
        states_file.save(fname, self.updater.snapshot(with_optimizer=False, keys=names))

    def load_states(self, fname: str) -> None:
        optimizer = self.updater.optimizer
        snapshot = states_file.load(fname, optimizer)
        if snapshot.from_mxnet and {type(key) for key in snapshot.entries} == {int}:
            self._restore_numbered(snapshot, fname)
            return
        for name in snapshot.entries:
            if not isinstance(name, str) or name not in self._weights:
                raise MXNetError(f"{fname} has a state for {name!r}, which is no parameter here")
        snapshot.require_fit(fname, optimizer, self._weights)
        self.updater.restore(snapshot, self._indices)

    def _restore_numbered(self, snapshot: Snapshot, fname: str) -> None:
        optimizer = self.updater.optimizer
        saved = numbers_by_name(snapshot, fname, optimizer, self._weights, self._trained)
        indices: dict[Key, list[Key]] = {key: [] for key in snapshot.entries}
        for name, numbers in saved.items():
            for index, number in zip(self._indices[name], cycle(numbers)):
                indices[number].append(index)
        self.updater.restore(snapshot, indices)
