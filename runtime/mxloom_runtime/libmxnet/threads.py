"""The modes that MXNet keeps for each thread, and calls back into the program."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from mxloom_runtime.abi import locks, native
from mxloom_runtime.core import scope
from mxloom_runtime.core.scope import Scope, Switch


class _Modes(threading.local):
    def __init__(self) -> None:
        self.scope = Scope()
        self.bulk_size = 0


modes = _Modes()
numpy_shapes_everywhere = Switch()


def current_scope() -> Scope:
    if numpy_shapes_everywhere.is_on:
        return replace(modes.scope, numpy_shapes=Switch(True))
    return modes.scope


def change(**changes: Any) -> None:
    modes.scope = replace(modes.scope, **changes)


def call_back(function: Callable[..., Any], *arguments: Any, lent: Sequence[Any] = ()) -> Any:
    """The calls that a C function makes see the runtime's current modes, and may use `lent`."""
    outer, modes.scope = modes.scope, scope.current()
    try:
        with locks.InCallback(lent):
            return native.call_while_idle(function, *arguments)
    finally:
        modes.scope = outer
