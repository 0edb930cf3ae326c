"""Decides whether a trainer or a module uses a kvstore, and whether updates run on it (TR-4)."""

from __future__ import annotations

from collections.abc import Iterable

from mxloom_runtime.abi import log, services
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.training.distributed.async_store import AsynchronousStore
from mxloom_runtime.training.distributed.launchers import may_have_several_ranks
from mxloom_runtime.training.distributed.store import DistributedStore
from mxloom_runtime.training.kvstore.external import ExternalStore
from mxloom_runtime.training.kvstore.store import KVStore

_LOCAL = ("local", "device", "local_update_cpu", "local_allreduce_cpu", "local_allreduce_device")
_DISTRIBUTED = ("dist_sync", "dist_device_sync")
_ASYNCHRONOUS = ("dist_async", "dist_device_async")
_LARGE_PARAMETER = 2**24


def create_store(name: str) -> KVStore:
    kind = name.lower()
    if kind in _LOCAL or kind == "nccl":
        return KVStore(name)
    if kind in _DISTRIBUTED:
        return DistributedStore(name)
    if kind in _ASYNCHRONOUS:
        return AsynchronousStore(name)
    unknown = f"there is no kvstore '{name}'"
    # A misspelt `dist_sync` must not leave each rank to train alone.
    if "dist" in kind or "sync" in kind or may_have_several_ranks():
        raise MXNetError(f"{unknown}; use 'local', 'device', 'dist_sync' or 'dist_async'")
    log.warn(f"{unknown}, so it is a local one, as in MXNet")
    return KVStore(name)


def choose_store(wanted: KVStore | str | None, context_count: int) -> KVStore | None:
    if not isinstance(wanted, str):
        return wanted
    store = create_store(wanted)
    return store if context_count > 1 or store.distributed else None


def require_possible(store: KVStore | None, on_store: bool) -> None:
    if store and store.asynchronous and not on_store:
        raise BadValueError(f"{store.type} needs update_on_kvstore, since no rank waits for a sum")


def updates_on_store_by_default(wanted: KVStore | str | None, sizes: Iterable[int]) -> bool:
    if (wanted.type if isinstance(wanted, KVStore) else str(wanted).lower()) in _ASYNCHRONOUS:
        return True
    if isinstance(wanted, ExternalStore):
        return False
    too_large = wanted == "local" and max(sizes, default=0) > _LARGE_PARAMETER
    return not too_large and services.getenv("MXNET_UPDATE_ON_KVSTORE") != "0"
