"""Warnings and progress lines, which go to each host's own logging."""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass

Handler = Callable[[str, str], None]
_handler: Handler | None = None


def set_handler(handler: Handler | None) -> None:
    global _handler
    _handler = handler


def _emit(level: str, message: str) -> None:
    if _handler:
        _handler(level, message)
    else:
        print(f"warning: {message}" if level == "warning" else message, file=sys.stderr, flush=True)


def info(message: str) -> None:
    _emit("info", message)


def warn(message: str) -> None:
    _emit("warning", message)


@dataclass(frozen=True)
class Logger:
    """An object's own handler or, without one, the host's."""

    handler: Handler | None = None

    def info(self, message: str) -> None:
        (self.handler or _emit)("info", message)

    def warn(self, message: str) -> None:
        (self.handler or _emit)("warning", message)


def describe(value: object) -> str:
    has_own_form = type(value).__repr__ is not object.__repr__
    return repr(value) if has_own_form else f"<{type(value).__name__}>"
