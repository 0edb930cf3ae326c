"""The library's context managers as Python's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mxloom._support.calls import call


class Manager:
    def __init__(self, adapter: Callable[[Any], Any] | None, manager: Any) -> None:
        self._adapter, self._manager = adapter, manager

    def __enter__(self) -> Any:
        given = call("host:enter", self._manager)
        return self._adapter(given) if self._adapter else given

    def __exit__(self, cls: type[BaseException] | None, *_: object) -> None:
        call("host:leave", self._manager, cls and cls.__name__)
