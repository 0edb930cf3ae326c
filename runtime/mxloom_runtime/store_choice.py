"""Whether a trainer or a module uses a store, and whether the store updates the weights (TR-4)."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from mxloom_runtime.kvstore import KVStore

_LARGE_PARAMETER = 2**24


def choose_store(wanted: KVStore | str | None, context_count: int) -> KVStore | None:
    if not isinstance(wanted, str):
        return wanted
    store = KVStore(wanted)
    return store if context_count > 1 else None


def updates_on_store_by_default(wanted: KVStore | str | None, sizes: Iterable[int]) -> bool:
    too_large = wanted == "local" and max(sizes, default=0) > _LARGE_PARAMETER
    return not too_large and _environment(b"MXNET_UPDATE_ON_KVSTORE") != b"0"


def _environment(name: bytes) -> bytes | None:
    """From the C library: `os.environ` is a copy that misses what a host sets later."""
    getenv = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)(("getenv", ctypes.CDLL(None)))
    value: bytes | None = getenv(name)
    return value
