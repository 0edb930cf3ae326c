"""The kvstore. A call lists a key once for each of its arrays."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import c_char_p, c_int, c_void_p

from mxloom_runtime.abi import handles
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.libmxnet import threads
from mxloom_runtime.training.kvstore.choice import create_store
from mxloom_runtime.training.kvstore.store import KVStore
from mxloom_runtime.training.optimizer.base import Key

Keys = Sequence[Key]
Arrays = Sequence[NDArray]
_ByNumber = ctypes.CFUNCTYPE(None, c_int, c_void_p, c_void_p, c_void_p)
_ByName = ctypes.CFUNCTYPE(None, c_char_p, c_void_p, c_void_p, c_void_p)


def create(kind: str) -> KVStore:
    return create_store(kind)


def init(store: KVStore, keys: Keys, arrays: Arrays) -> None:
    store.init(keys, arrays)


def push(store: KVStore, keys: Keys, arrays: Arrays) -> None:
    store.push(keys, arrays)


def pull(store: KVStore, keys: Keys, arrays: Arrays, ignore_sparse: bool = True) -> None:
    store.pull(keys, arrays, ignore_sparse=ignore_sparse)


def pull_rows(store: KVStore, keys: Keys, arrays: Arrays, row_ids: Arrays) -> None:
    store.row_sparse_pull(keys, arrays, row_ids)


def _grouped(
    keys: Keys, arrays: Arrays, target_keys: Keys, targets: Arrays
) -> tuple[Keys, list[list[NDArray]], list[list[NDArray]]]:
    if set(keys) != set(target_keys):
        raise MXNetError("the values and the outputs must have the same keys")
    sent: dict[Key, list[NDArray]] = {key: [] for key in keys}
    received: dict[Key, list[NDArray]] = {key: [] for key in keys}
    for groups, names, items in ((sent, keys, arrays), (received, target_keys, targets)):
        for key, array in zip(names, items, strict=True):
            groups[key].append(array)
    return list(sent), list(sent.values()), list(received.values())


def broadcast(
    store: KVStore, keys: Keys, arrays: Arrays, target_keys: Keys, targets: Arrays
) -> None:
    store.broadcast(*_grouped(keys, arrays, target_keys, targets))


def push_and_pull(
    store: KVStore, keys: Keys, arrays: Arrays, target_keys: Keys, targets: Arrays
) -> None:
    store.pushpull(*_grouped(keys, arrays, target_keys, targets))


def set_updater(store: KVStore, by_number: int, state: int, by_name: int = 0) -> None:
    if not by_number and not by_name:
        raise BadValueError("the updater is a null pointer")

    def update(key: Key, pushed: NDArray, stored: NDArray) -> None:
        if not (by_name if isinstance(key, str) else by_number):
            raise MXNetError(f"the store has no updater for keys like {key!r}")
        function, given = (
            (_ByName(by_name), key.encode())
            if isinstance(key, str)
            else (_ByNumber(by_number), key)
        )
        # The callback frees both handles.
        lent = pushed, stored
        threads.call_back(function, given, *map(handles.issue, lent), state, lent=lent)

    store.set_updater(update)


def set_compression(store: KVStore, keys: Sequence[str], values: Sequence[str]) -> None:
    store.set_gradient_compression(dict(zip(keys, values, strict=True)))


def kind_of(store: KVStore) -> str:
    return store.type


def rank(store: KVStore) -> int:
    return store.rank


def worker_count(store: KVStore) -> int:
    return store.num_workers


def barrier(store: KVStore) -> None:
    store.barrier()


def is_worker() -> bool:
    """mxloom has no servers and no scheduler."""
    return True


def has_other_role() -> bool:
    return False
