"""What the lower layers need of a GPU. The CUDA back end provides it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import BadTypeError, MXNetError
from mxloom_runtime.core.shapes import Shape


class Device(Protocol):
    context: Context

    @property
    def special(self) -> Any:
        """Its counterpart of `scipy.special`."""

    def zeros(self, shape: Shape, dtype: DType) -> Any: ...

    def fetch(self, values: Any) -> Any:
        """A contiguous copy in its own memory."""

    def download(self, values: Any) -> Array: ...

    def refuse(self, values: Any, is_bad: Any, error: Callable[[Any], Exception]) -> None:
        """Raises the error for the first invalid value, now or at the next synchronization."""

    def wait(self) -> None: ...

    def empty_cache(self) -> None: ...

    def memory_info(self) -> tuple[int, int]:
        """Its free and total bytes."""

    def compute_capability(self) -> int: ...


_open: Callable[[Context], Device]


def set_opener(opener: Callable[[Context], Device]) -> None:
    global _open
    _open = opener


def device_of(context: Context) -> Device:
    """Raises if that GPU does not exist."""
    return _open(context)


def require_present(context: Context) -> None:
    if context.is_gpu:
        _open(context)


def present_or_host(context: Context) -> Context:
    """Where a serialized array is restored: as with a file, on the host if its GPU is missing."""
    if not isinstance(context, Context):
        raise BadTypeError("the saved array has no context")
    try:
        require_present(context)
    except MXNetError:
        return HOST
    return context
