"""A library's state on one GPU."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from mxloom_runtime.backends.cuda.libraries.interface import Library

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.gpu import Gpu


class Handle:
    """It is made and used while its GPU is current, and queues its work on CuPy's stream."""

    def __init__(self, gpu: Gpu, library: Library, creator: str) -> None:
        self.gpu, self.library = gpu, library
        self.raw = library.result(f"{library.name}Handle_t", library.call, creator)
        self._stream: int | None = None

    def _use(self, stream: Any) -> None:
        raise NotImplementedError

    def call(self, function: str, *arguments: Any) -> None:
        self.bound(function, *arguments)()

    def bound(self, function: str, *arguments: Any) -> Callable[[], None]:
        """The call, prepared. It keeps its arrays alive."""
        converted = tuple(map(self.library.converted, arguments))
        return partial(self._call, function, converted, arguments)

    def _call(self, function: str, arguments: tuple[Any, ...], held: object) -> None:
        with self.gpu.lock:
            if (stream := self.gpu.stream()) != self._stream:
                self._use(self.library.stream(stream))
                self._stream = stream
            self.library.call_converted(function, self.raw, *arguments)
