"""Calls into the runtime, callbacks from it, and the scope that is passed with both."""

from __future__ import annotations

import ctypes
import struct
import sys
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from types import FrameType
from typing import Any, NamedTuple, Self

from mxloom._api.errors import BY_KIND
from mxloom._support import library, values
from mxloom._support.objects import Object, wrap
from mxloom._support.values import REQUIRED as REQUIRED

_CALLER = struct.Struct("=Qqq")
_RESULT = struct.Struct("=iiqqQ")
_Result = ctypes.c_uint64 * 4
_OWN_MODULES = ("mxloom.", "mxloom_runtime.")


class _Level(NamedTuple):
    scope: Object | None
    outer: _Level | None


_level: ContextVar[_Level | None] = ContextVar("mxloom.scope", default=None)
_call_directly: Callable[[Object | None, str, tuple[Any, ...]], Any]


class Scope:
    """Sets task-local state for the body of a `with` statement."""

    def __init__(self, key: str, *arguments: Any) -> None:
        self._key, self._arguments = key, arguments

    def __enter__(self) -> Self:
        _level.set(_Level(call(self._key, *self._arguments), _level.get()))
        return self

    def __exit__(self, *_: object) -> None:
        leave_scope()

    def _replace_current(self) -> None:
        level = _level.get()
        _level.set(_Level(call(self._key, *self._arguments), level and level.outer))


def leave_scope() -> None:
    level = _level.get()
    _level.set(level and level.outer)


def call(key: str, *arguments: Any) -> Any:
    level = _level.get()
    result = _call_directly(level and level.scope, key, arguments)
    return _finish(*_send(key, arguments, None)) if result is NotImplemented else result


def call_located(key: str, *arguments: Any) -> Any:
    """Also tells the runtime the file and line of the user's code."""
    return _finish(*_send(key, arguments, user_frame()[0]))


def construct(key: str, arguments: Sequence[Any]) -> int:
    """Returns the new object's handle, for a wrapper that exists already."""
    status, result = _send(key, arguments, None)
    return result[2] if status == library.OK else _finish(status, result)


def user_frame() -> tuple[FrameType, int]:
    """The innermost frame outside this library, and how many levels above the caller it is."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_OWN_MODULES):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def _send(key: str, arguments: Sequence[Any], frame: FrameType | None) -> tuple[int, Any]:
    encoder = values.Encoder()
    level = _level.get()
    caller = None
    if level or frame:
        caller = _CALLER.pack(
            level.scope._handle if level and level.scope is not None else 0,
            encoder.address(frame.f_code.co_filename.encode(errors="replace")) if frame else 0,
            frame.f_lineno if frame else 0,
        )
    result = _Result()
    status = library.call(caller, key.encode(), encoder.pack(arguments), len(arguments), result)
    return status, result


def _finish(status: int, result: Any) -> Any:
    *fields, storage = _RESULT.unpack(result)
    try:
        value = values.decode(*fields)
    finally:
        if storage:
            library.release(storage)
    if status == library.OK:
        return value
    # Popped, to avoid a reference cycle between the exception and this frame.
    if value[3] is not None:
        raise value.pop().pop()
    if value[0] == "interrupt":
        raise KeyboardInterrupt
    raise _error(*value)


def _error(kind: str, message: str, _parts: Any, _thrown: None, fields: Any = None) -> Exception:
    error: Any = BY_KIND.get(kind, BY_KIND["error"])(message)
    if fields:
        error._take(fields)
    return error


class _Thrown:
    """Carries an exception through the runtime, and drops it when it is thrown again."""

    def __init__(self, error: BaseException) -> None:
        self.pop = [error].pop


def _invoke(function: Any, scope: int, arguments: int, count: int, ticket: int) -> None:
    encoder = values.Encoder()
    outer = _level.get()
    try:
        _level.set(_Level(values.decode_items(scope, 1)[0], None))
        result = function(*values.decode_items(arguments, count))
        library.reply(ticket, library.OK, encoder.pack([result]))
    except BaseException as error:
        failure = [type(error).__name__, _Thrown(error)]
        library.reply(ticket, library.ERROR, encoder.pack([failure]))
    finally:
        _level.set(outer)


def open_library() -> None:
    global _call_directly
    result = _Result()
    _finish(library.open_library(library.CHECKSUM, result), result)
    library.link.invoke = _invoke
    _finish(*_send("host:python", [id(library.link)], None))
    _call_directly = library.link.direct_caller(Object, REQUIRED, wrap, _finish)
