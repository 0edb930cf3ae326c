"""Settings and facts of the whole process."""

from __future__ import annotations

import ctypes
import os
from functools import cache

from mxloom_runtime.backends import features as build
from mxloom_runtime.backends.cuda.discovery import num_gpus
from mxloom_runtime.core import context, random
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.scope import Switch
from mxloom_runtime.libmxnet import codes, threads

_OFF, _IN_THIS_THREAD, _EVERYWHERE = range(3)
_MEBIBYTE = 1 << 20
_getenv = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)(("getenv", ctypes.CDLL(None)))


class _Feature(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("is_enabled", ctypes.c_bool))


def version() -> int:
    return 10901


@cache
def _feature_table() -> ctypes.Array[_Feature]:
    states = build.features() | {"PROFILER": False}
    return (_Feature * len(states))(
        *(_Feature(name.encode(), is_on) for name, is_on in states.items())
    )


def features() -> tuple[int, int]:
    return ctypes.addressof(_feature_table()), len(_feature_table())


def seed(value: int) -> None:
    random.seed(value)


def numpy_shapes() -> int:
    if threads.numpy_shapes_everywhere.is_on:
        return _EVERYWHERE
    return _IN_THIS_THREAD if threads.modes.scope.numpy_shapes.is_on else _OFF


def set_numpy_shapes(mode: int) -> int:
    if mode not in (_OFF, _IN_THIS_THREAD, _EVERYWHERE):
        raise BadValueError(f"the mode is 0 (off), 1 (this thread) or 2 (all threads), not {mode}")
    previous = numpy_shapes()
    threads.numpy_shapes_everywhere.is_on = mode == _EVERYWHERE
    threads.change(numpy_shapes=Switch(mode != _OFF))
    return previous


def set_bulk_size(size: int) -> int:
    """Execution is synchronous, so the size is only remembered."""
    previous, threads.modes.bulk_size = threads.modes.bulk_size, size
    return previous


def accept_hint() -> None:
    """For requests to MXNet's engine and its OpenMP threads, which change no result."""


def gpu_count() -> int:
    return num_gpus()


def gpu_memory(device_id: int) -> list[int]:
    return context.gpu(device_id).memory_info()


def gpu_memory_in_mib(device_id: int) -> list[int]:
    return [size // _MEBIBYTE for size in gpu_memory(device_id)]


def empty_cache(device_type: int, device_id: int) -> None:
    codes.context(device_type, device_id).empty_cache()


def get_variable(name: str) -> bytes | None:
    value: bytes | None = _getenv(name.encode())
    return value


def set_variable(name: str, value: str | None) -> None:
    if not name or "=" in name:
        raise BadValueError(f"'{name}' cannot be the name of a variable")
    if value is None:
        os.unsetenv(name)
    else:
        os.putenv(name, value)
