"""`dist_async`: each rank pushes to a parameter server and pulls from it, at its own pace."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, TypeVar, TypeVarTuple

from mxloom_runtime.array.creation import equal_values
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.operators.sparse.values import moved, total
from mxloom_runtime.training.distributed import agreement
from mxloom_runtime.training.distributed.server import Push, Request, ServedStore, Server, wrapped
from mxloom_runtime.training.distributed.store import DistributedStore
from mxloom_runtime.training.kvstore.store import Arrays, Keys, Work
from mxloom_runtime.training.optimizer.base import Key, Optimizer
from mxloom_runtime.training.optimizer.description import TABLES
from mxloom_runtime.training.optimizer.updater import Updater

_Arguments = TypeVarTuple("_Arguments")
_R = TypeVar("_R")
_SET_STATES, _READY = map(agreement.call, ("setting the optimizer", "waiting for the server"))
_PER_PUSH = ("lr", "lr_scheduler", "rescale_grad", "wd", "clip_gradient")
_NO_HOST_CODE = (
    "dist_async updates on a thread of rank 0, so it takes only built-in optimizers and "
    "schedulers; use dist_sync for code of your own"
)


class AsynchronousStore(DistributedStore):
    """Its own values are those that this rank last pulled."""

    asynchronous = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._ranks.serve(Server)
        self._settings_sent: dict[str, Any] = {}

    def _ask(self, method: Callable[[ServedStore, *_Arguments], _R], *given: *_Arguments) -> _R:
        answer: _R = self._ranks.ask(Request(self._number, method, given))
        return answer

    def checking(self) -> AbstractContextManager[None]:
        """No rank waits for another's push, so none needs to hear of its error."""
        return nullcontext()

    def total(self, subject: str, counts: Sequence[int]) -> list[int]:
        return list(counts)

    # Values

    def put_all(self, values: Mapping[Key, NDArray]) -> None:
        """New keys are collective.

        Known keys are sent only if they have changed. `fit` writes its weights back after each
        epoch, which must not undo the updates that other ranks have made since.
        """
        new = {key: array for key, array in values.items() if key not in self._values}
        given = {key: moved(array.value(), HOST) for key, array in values.items() if key not in new}
        changed = {k: v for k, v in given.items() if not equal_values(v, self._values[k].value())}
        with self.lock:
            if new:
                super().put_all(new)
                if self.rank == 0:
                    self._ask(ServedStore.assign, {key: self._values[key].value() for key in new})
                self._ranks.agree(_READY)
            if changed:
                self._ask(ServedStore.assign, changed)
                self._refresh(changed)

    def _refresh(self, keys: Iterable[Key]) -> None:
        if wanted := list(dict.fromkeys(keys)):
            self._values |= wrapped(self._ask(ServedStore.values, wanted))

    def _rows(self, key: Key, numbers: Array) -> Rows:
        return self._ask(ServedStore.rows, key, numbers)

    # Updates

    def push(self, key: Keys, value: Arrays, priority: int = 0) -> None:
        self._step(self._groups(key, value), wanted=[])

    def update_weights(
        self, work: Work, ignore_sparse: bool, done: Callable[[Work], None] = lambda _: None
    ) -> None:
        """One request takes all the gradients, and brings the new weights."""
        keys, gradients, weights = [w[0] for w in work], [w[1] for w in work], [w[2] for w in work]
        pairs = self._known_pairs(keys, weights, skip_sparse=ignore_sparse, pulling=True)
        self._step(self._groups(keys, gradients), list(dict(pairs)))
        for key, weight in pairs:
            weight.write(self._values[key].value())
        done(work)

    def _step(self, groups: Mapping[Key, Sequence[NDArray]], wanted: Sequence[Key]) -> None:
        if not self.updater:
            raise MXNetError("dist_async needs an optimizer before a push; call set_optimizer")
        optimizer = _built_in(self.updater.optimizer)
        sums = {k: total([moved(a.value(), HOST) for a in group]) for k, group in groups.items()}
        attributes = {name: getattr(optimizer, name) for name in _PER_PUSH}
        for table in TABLES:
            attributes[table] = {key: optimizer.multiplier(key, table) for key in groups}
        changed = {k: v for k, v in optimizer.settings.items() if v != self._settings_sent.get(k)}
        push = Push(sums, attributes, changed)
        optimizer.num_update, values = self._ask(ServedStore.step, push, wanted)
        self._settings_sent |= copy.deepcopy(changed)
        self._values |= wrapped(values)

    # The optimizer

    def set_updater(self, updater: Callable[[Key, NDArray, NDArray], None]) -> None:
        raise MXNetError(_NO_HOST_CODE)

    def use_updater(self, updater: Updater) -> None:
        self.send_states(updater)
        super().use_updater(updater)
        updater.server = self

    def send_states(self, updater: Updater) -> None:
        optimizer = _built_in(updater.optimizer)
        with self.lock:
            kind = agreement.Facts({"the optimizer's kind": [type(optimizer).__name__]})
            self._ranks.agree(_SET_STATES, self._identity, kind)
            self._identify()
            if self.rank == 0:
                self._ask(ServedStore.set_states, _detached(updater).get_states(True))
            self._ranks.agree(_READY)
        self._settings_sent = copy.deepcopy(optimizer.settings)

    def fetch_states(self, updater: Updater) -> None:
        served = Updater(updater.optimizer)
        served.set_states(self._ask(ServedStore.states))
        updater.take_states(served.snapshot(with_optimizer=False))
        # What the server's optimizer has changed itself is state, as is Nadam's schedule.
        for name, value in served.optimizer.settings.items():
            if updater.optimizer.settings[name] == self._settings_sent[name]:
                updater.optimizer.settings[name] = self._settings_sent[name] = value


def _built_in(optimizer: Optimizer) -> Optimizer:
    if optimizer.calls_host:
        raise MXNetError(_NO_HOST_CODE)
    return optimizer


def _detached(updater: Updater) -> Updater:
    local = copy.copy(updater)
    local.server = None
    return local
