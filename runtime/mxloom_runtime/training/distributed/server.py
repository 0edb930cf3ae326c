"""The parameter server of `dist_async`: rank 0's values and optimizer states."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core.arrays import Array, Rows, Value
from mxloom_runtime.core.context import HOST
from mxloom_runtime.training.kvstore.store import KVStore
from mxloom_runtime.training.optimizer import registry
from mxloom_runtime.training.optimizer.base import Key


@dataclass(frozen=True)
class Push:
    gradients: Mapping[Key, Value]
    attributes: Mapping[str, Any]
    """Of the pushing rank's optimizer, such as its rate and its `rescale_grad`."""
    changed_settings: Mapping[str, Any]
    """Only the changed ones, since an optimizer may keep state in the others."""


class ServedStore(KVStore):
    """Results are copies, since they are sent while other requests are served."""

    def __init__(self) -> None:
        super().__init__("local")

    def assign(self, values: Mapping[Key, Value]) -> None:
        self.put_all(wrapped(values))

    def values(self, keys: Sequence[Key]) -> dict[Key, Value]:
        return {key: self._values[key].duplicate().value() for key in keys}

    def rows(self, key: Key, numbers: Array) -> Rows:
        return self._rows(key, numbers)

    def step(self, push: Push, wanted: Sequence[Key]) -> tuple[int, dict[Key, Value]]:
        """The optimizer's count of updates, and the wanted values after this one."""
        optimizer = self._required_updater().optimizer
        vars(optimizer).update(push.attributes)
        optimizer.settings.update(push.changed_settings)
        self._update(wrapped(push.gradients))
        return optimizer.num_update, self.values(wanted)

    def states(self) -> bytes:
        return self._required_updater().get_states(dump_optimizer=True)

    def set_states(self, states: bytes) -> None:
        """The states name their optimizer, which replaces the placeholder."""
        self.set_optimizer(registry.create("sgd", {}))
        self._required_updater().set_states(states)


@dataclass(frozen=True)
class Request:
    store: int
    method: Callable[..., Any]
    arguments: tuple[Any, ...]


class Server:
    """Serves one request at a time, so each push updates all its keys together."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stores: dict[int, ServedStore] = defaultdict(ServedStore)

    def __call__(self, request: Request) -> Any:
        with self._lock:
            return request.method(self._stores[request.store], *request.arguments)


def wrapped(values: Mapping[Key, Value]) -> dict[Key, NDArray]:
    return {key: wrap(value, HOST) for key, value in values.items()}
