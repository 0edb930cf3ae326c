"""Small functions of `util`."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, TypeVar

from mxloom._api.context import Context, num_gpus
from mxloom._extras.devices import gpu_memory_info
from mxloom._support.calls import call

from mxloom._extras.numpy.modes import _NumpyArrayScope

__all__ = [
    "_NumpyArrayScope",
    "get_cuda_compute_capability",
    "get_gpu_count",
    "get_gpu_memory",
    "getenv",
    "set_module",
    "setenv",
]

_T = TypeVar("_T")


def get_gpu_count() -> int:
    return num_gpus()


def get_gpu_memory(gpu_dev_id: int) -> tuple[int, int]:
    """A GPU's free and total bytes."""
    return gpu_memory_info(gpu_dev_id)


def get_cuda_compute_capability(ctx: Context) -> int:
    """A GPU's architecture, such as 90."""
    return call("Context.compute_capability", ctx)


def getenv(name: str) -> str | None:
    return os.environ.get(name)


def setenv(name: str, value: Any) -> None:
    """Sets a variable of the environment, or with None removes it."""
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = str(value)


def set_module(module: str | None) -> Callable[[_T], _T]:
    """A decorator that sets `__module__`."""

    def decorate(function: _T) -> _T:
        function.__module__ = module or function.__module__
        return function

    return decorate
