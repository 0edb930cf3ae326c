"""The functions that the C side calls."""

from __future__ import annotations

import importlib
import struct
from typing import Any

import numpy as np

from mxloom_runtime.abi import borrows, caller, handles, locks, native, services
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.errors import error_value
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import dead, forget_dead_values
from mxloom_runtime.abi.invocation import take_reply
from mxloom_runtime.abi.sizes import ELEMENT_TYPES, size_of
from mxloom_runtime.abi.wire import OMITTED, Decoder, Encoder
from mxloom_runtime.abi.wrappers import Anchor

_HANDLE = struct.Struct("=Q")

# The engine reads these, and the public functions below.
shortcuts, sizers, plain_class_ids = catalog.shortcuts, catalog.sizers, catalog.plain_class_ids
running, in_shortcuts = locks.running, locks.in_shortcuts
__all__ = ["OMITTED", "Anchor", "dead", "forget_dead_values", "size_of", "take_reply"]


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
    return _deliver(native.ERROR, error_value(Failure(cause, kind="library")), result)


def answer_encoded(
    name: bytes, args: int, count: int, scope: int, file: bytes | None, line: int
) -> Any:
    key = name.decode(errors="replace")
    try:
        values = Decoder().decode(args, count)
    except Failure as failure:
        raise failure.within(f"{key}: ") from None
    return answer_decoded(key, values, scope, file, line)


def answer_decoded(key: str, values: list[Any], handle: int, file: bytes | None, line: int) -> Any:
    if not (export := catalog.export(key)):
        raise Failure(f"the library has no function '{key}'", kind="library")
    scope = handles.resolve(handle) if handle else None
    if scope is not None and not isinstance(scope, caller.Scope):
        raise Failure(f"{key}: the caller's scope is a {type(scope).__name__}", kind="type")
    if scope and scope.intercept:
        scope.intercept(export, values)
    current = caller.current
    outer = current.scope, current.origin, current.lock
    lock = locks.CallLock(export, values, current.lock)
    if line < 0:
        lock.is_task, lock.outer, line = True, None, ~line
    origin = f"{file.decode(errors='replace')}:{line}" if file else None
    # Ctrl-C can arrive at any call, so lock inside `try`, and unlock first in `finally`.
    try:
        running[lock] = None
        current.scope, current.origin, current.lock = scope, origin, lock
        if len(running) > 1 or in_shortcuts or borrows.outstanding:
            lock.wait()
            shortcut = shortcuts.get(key)
            if shortcut and (answer := shortcut(scope, *values)) is not NotImplemented:
                return answer
        with np.errstate(all="ignore"):
            answer = export.call(values)
        return borrows.lend(answer) if type(answer) is np.ndarray else answer
    finally:
        del running[lock]
        current.scope, current.origin, current.lock = outer
        if lock.waiters:
            lock.wake_waiters()


def copy_of_array(answer: Any) -> Any:
    """What a Python host gets for an array whose elements need no conversion, or else None."""
    is_plain = type(answer) is np.ndarray and answer.dtype in ELEMENT_TYPES
    return answer.copy() if is_plain else None


def deliver(answer: Any, address: int) -> None:
    _deliver(native.OK, answer, address)


def fail(error: BaseException, address: int, from_python: bool) -> None:
    """Returns an error to the host. A signal handler's exception is re-raised to the engine."""
    if from_python and services.is_from_signal_handler(error):
        raise error
    _deliver(native.ERROR, error_value(error), address)


def _deliver(status: int, value: Any, result: Any) -> int:
    encoder = Encoder(catalog.class_id)
    try:
        packed = encoder.encode(value)
    except Failure:
        encoder.take_back()
        raise
    packed += _HANDLE.pack(handles.keep(encoder.memory) if encoder.memory else 0)
    native.ffi.memmove(native.ffi.cast("void *", result), packed, len(packed))
    return status
