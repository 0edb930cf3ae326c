"""The functions that the C side calls."""

from __future__ import annotations

import importlib
import re
import struct
import traceback
from typing import Any

import numpy as np

from mxloom_runtime.abi import caller, handles, host, loans, native, services, turns
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Axis, Failure, Part
from mxloom_runtime.abi.invocation import take_reply
from mxloom_runtime.abi.twins import Anchor
from mxloom_runtime.abi.wire import OMITTED, Decoder, Encoder

_HANDLE = struct.Struct("=Q")
# NumPy raises MemoryError only for sizes that it can count.
_BEYOND_MEMORY = re.compile(
    "array is too big|Maximum allowed (size|dimension)|iterator is too large"
    "|Python int too large to convert to C"
)

# The engine reads all of these.
shortcuts, plain_class_ids = catalog.shortcuts, catalog.plain_class_ids
running, in_shortcuts = turns.running, turns.in_shortcuts
__all__ = ["OMITTED", "Anchor", "call_decoded", "call_encoded", "fail", "take_reply"]


def attach(ffi: Any, lib: Any) -> None:
    native.ffi, native.lib = ffi, lib
    importlib.import_module("mxloom_runtime.generated.exports")
    ffi.def_extern("mxl_py_meet_thread")(lambda: native.OK)
    ffi.def_extern("mxl_py_open")(_open)


def _text(pointer: Any) -> str:
    return str(native.ffi.string(pointer), "utf-8", "replace") if pointer else ""


def _open(checksum: Any, result: Any) -> int:
    if _text(checksum) == catalog.checksum:
        return _deliver(native.OK, None, result)
    cause = (
        f"the binding was generated from another spec (checksum {_text(checksum)}) than the "
        f"library ({catalog.checksum}); install the same version of both"
    )
    return _deliver(native.ERROR, _error_value(Failure(cause, kind="library")), result)


def call_encoded(
    name: bytes, args: int, count: int, scope: int, file: bytes | None, line: int, address: int
) -> object:
    key = name.decode(errors="replace")
    try:
        status = _deliver(
            native.OK, _dispatch(key, _decoded(key, args, count), scope, file, line), address
        )
    except BaseException as error:
        status = fail(error, address)
    host.forget_dead_values()
    return status


def _decoded(key: str, args: int, count: int) -> list[Any]:
    try:
        return Decoder().decode(args, count)
    except Failure as failure:
        raise failure.within(f"{key}: ") from None


def call_decoded(
    key: str, values: list[Any], scope: int, file: bytes | None, line: int, address: int
) -> object:
    """Returns a result that the engine can encode, or else delivers it and returns the status."""
    try:
        answer = _dispatch(key, values, scope, file, line)
        if answer is not None and type(answer) not in plain_class_ids:
            answer = _deliver(native.OK, answer, address)
    except BaseException as error:
        answer = fail(error, address)
    host.forget_dead_values()
    return answer


def fail(error: BaseException, address: int, from_python: bool = True) -> int:
    """Delivers an error. A signal handler's goes on to the engine, which knows who has called."""
    if from_python and services.is_from_signal_handler(error):
        raise error
    return _deliver(native.ERROR, _error_value(error), address)


def _dispatch(key: str, values: list[Any], handle: int, file: bytes | None, line: int) -> Any:
    if not (export := catalog.export(key)):
        raise Failure(f"the library has no function '{key}'", kind="library")
    scope = handles.resolve(handle) if handle else None
    if scope is not None and not isinstance(scope, caller.Scope):
        raise Failure(f"{key}: the caller's scope is a {type(scope).__name__}", kind="type")
    current = caller.current
    outer = current.scope, current.origin, current.turn
    turn = turns.Turn(export, values, current.turn)
    if line < 0:
        turn.is_task, turn.outer, line = True, None, ~line
    origin = f"{file.decode(errors='replace')}:{line}" if file else None
    # Ctrl-C can strike at any call, so the turn starts inside `try` and ends before the first one.
    try:
        running[turn] = None
        current.scope, current.origin, current.turn = scope, origin, turn
        if len(running) > 1 or in_shortcuts or loans.outstanding:
            turn.wait()
            shortcut = None if scope else shortcuts.get(key)
            if shortcut and (answer := shortcut(*values)) is not NotImplemented:
                return answer
        with np.errstate(all="ignore"):
            answer = export.call(values)
        return loans.lend(answer) if type(answer) is np.ndarray else answer
    finally:
        del running[turn]
        current.scope, current.origin, current.turn = outer
        if turn.waiters:
            turn.wake_waiters()


def _deliver(status: int, value: Any, result: Any) -> int:
    encoder = Encoder(catalog.class_id)
    packed = encoder.encode(value)
    packed += _HANDLE.pack(handles.keep(encoder.memory) if encoder.memory else 0)
    native.ffi.memmove(native.ffi.cast("void *", result), packed, len(packed))
    return status


def _error_value(error: BaseException) -> list[Any]:
    if isinstance(error, Failure):
        return [error.kind, str(error), list(map(_wire_part, error.parts)), None]
    kind, message = "error", str(error)
    if isinstance(error, OSError):
        kind = "io"
        message = f"{error.filename}: {error.strerror}" if error.filename else message
    elif isinstance(error, MemoryError):
        kind, message = "memory", message or "out of memory"
    elif isinstance(error, ValueError | OverflowError) and _BEYOND_MEMORY.match(message):
        kind, message = "memory", f"an array of this size cannot be allocated: {message}"
    elif isinstance(error, RecursionError):
        message = "objects or calls are nested too deeply: the limit is Python's for recursion"
    elif isinstance(error, KeyboardInterrupt):
        kind, message = "interrupt", "interrupted"
    elif not isinstance(error, host.HostError):
        message = "internal error; please report it:\n" + "".join(traceback.format_exception(error))
    return [kind, message, [message], error.cause if isinstance(error, host.HostError) else None]


def _wire_part(part: Part) -> Any:
    if isinstance(part, Axis):
        # An axis that is out of range has no column-major name.
        valid = -part.rank <= part.index < part.rank
        return part.index % part.rank - part.rank if valid else str(part)
    return tuple(map(int, part)) if isinstance(part, tuple) else str(part)
