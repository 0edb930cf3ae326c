"""The functions that the C side calls. No exception may leave them."""

from __future__ import annotations

import importlib
import struct
import traceback
from typing import Any

import numpy as np

from mxloom_runtime.abi import caller, handles, host, invocation, native
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Axis, Failure, Part
from mxloom_runtime.abi.wire import Decoder, Encoder

_HANDLE = struct.Struct("=Q")
_RELEASE_BATCH = 256


def attach(ffi: Any, lib: Any) -> None:
    native.ffi, native.lib = ffi, lib
    importlib.import_module("mxloom_runtime.generated.exports")
    ffi.def_extern("mxl_py_open")(_open)
    ffi.def_extern("mxl_py_call")(_call)
    ffi.def_extern("mxl_py_reply")(invocation.take_reply)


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


def _call(source: Any, key: Any, args: Any, count: int, result: Any, releases_pending: int) -> int:
    current = caller.current
    outer = current.scope, current.origin
    try:
        if releases_pending:
            _drain_releases()
        status = _deliver(native.OK, _dispatch(source, _text(key), args, count), result)
    except BaseException as error:
        status = _deliver(native.ERROR, _error_value(error), result)
    finally:
        current.scope, current.origin = outer
    host.forget_dead_values()
    return status


def _dispatch(source: Any, key: str, args: Any, count: int) -> Any:
    try:
        values = Decoder().decode(args, count)
    except Failure as failure:
        raise failure.within(f"{key}: ") from None
    if key not in catalog.exports:
        raise Failure(f"the library has no function '{key}'", kind="library")
    scope = handles.resolve(source.scope) if source and source.scope else None
    if not isinstance(scope, caller.Scope | None):
        raise Failure(f"{key}: the caller's scope is a {type(scope).__name__}", kind="type")
    caller.current.scope = scope
    caller.current.origin = (
        f"{_text(source.file)}:{source.line}" if source and source.file else None
    )
    with np.errstate(all="ignore"):
        return catalog.exports[key].call(values)


def _drain_releases() -> None:
    buffer = native.ffi.new("mxl_handle[]", _RELEASE_BATCH)
    while taken := native.lib.mxl_take_released(buffer, _RELEASE_BATCH):
        for handle in native.ffi.unpack(buffer, taken):
            handles.release(handle)


def _deliver(status: int, value: Any, result: Any) -> int:
    encoder = Encoder(catalog.class_id)
    packed = encoder.encode(value)
    packed += _HANDLE.pack(handles.keep(encoder.memory) if encoder.memory else 0)
    native.ffi.memmove(result, packed, len(packed))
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
