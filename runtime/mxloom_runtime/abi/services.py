"""Services that the runtime needs from its host, through functions that a binding registers."""

from __future__ import annotations

import ctypes
import os
import signal
import threading
import time
import traceback

from mxloom_runtime.abi import handles, native
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostError, HostValue, python_hosts
from mxloom_runtime.abi.invocation import invoke
from mxloom_runtime.abi.types import (
    ANY,
    BYTES,
    INT,
    STRING,
    List,
    MismatchError,
    Optional,
    Param,
    Type,
)

_SECONDS_BETWEEN_POLLS = 0.05

offered: dict[str, HostValue] = {}
_cancellation_checks: dict[int, HostValue] = {}
"""By the thread whose calls they may cancel."""


class _Function(Type):
    def convert(self, value: object) -> HostValue:
        if isinstance(value, HostValue):
            return value
        raise MismatchError("a function", value)


class _Polling(threading.local):
    due = 0.0


_polling = _Polling()


def accept_offers() -> None:
    for name in ("poll", "getenv", "collect"):
        params = [Param(name, _Function())]
        catalog.add_unlisted(Export(f"host:{name}", "function", "abi.services.take_offer", params))
    check = [Param("check", Optional(_Function()), None)]
    catalog.add_unlisted(Export("host:watch", "function", "abi.services.watch", check))
    catalog.add_unlisted(Export("host:collected", "function", "abi.cycles.collect_if_due"))
    value, data = Param("value", ANY), Param("data", BYTES)
    for name, params, returns in (
        ("take_apart", [value], ANY),
        ("allocate", [Param("header", STRING), Param("subclass", ANY, None)], ANY),
        ("restore", [value, data, Param("references", List(ANY))], INT),
    ):
        catalog.add_unlisted(
            Export(f"host:{name}", "function", f"abi.copying.{name}", params, returns)
        )
    iterator, manager = Param("iterator", ANY), Param("manager", ANY)
    for name, params in (
        ("next_item", [iterator]),
        ("enter", [manager]),
        ("leave", [manager, Param("failure", Optional(STRING), None)]),
    ):
        catalog.add_unlisted(Export(f"host:{name}", "function", f"abi.pending.{name}", params, ANY))
    address = [Param("address", INT)]
    catalog.add_unlisted(Export("host:python", "function", "abi.services.meet_python", address))


def meet_python(address: int) -> None:
    """Takes the address of a `PythonHost`, and fills it in."""
    binding = ctypes.cast(address, ctypes.py_object).value
    binding.host_id, binding.own, binding.find = -1 - len(python_hosts), handles.own, handles.find
    binding.direct_caller = native.direct_caller
    python_hosts[binding.host_id] = binding


def take_offer(**function: HostValue) -> None:
    offered.update(function)


def watch(check: HostValue | None) -> None:
    """Sets or clears the function that each poll on this thread calls."""
    if check:
        _cancellation_checks[threading.get_ident()] = check
    else:
        _cancellation_checks.pop(threading.get_ident(), None)


def poll() -> None:
    """Called in each iteration of a long loop. Raises if the host interrupts or cancels it."""
    if _cancellation_checks and (check := _cancellation_checks.get(threading.get_ident())):
        invoke(check, [])
    if not native.lib or time.monotonic() < _polling.due:
        return
    if function := offered.get("poll"):
        invoke(function, [])
    else:
        # A no-op, which lets a thread that forks or exits pause this one here.
        native.lib.mxl_forget_host(0, 0)
    _polling.due = time.monotonic() + _SECONDS_BETWEEN_POLLS


def host_takes_threads() -> bool:
    """Whether callbacks may run on our threads. A host that needs polling schedules its own."""
    return "poll" not in offered


def is_from_signal_handler(error: BaseException) -> bool:
    """A Python host's handlers also run inside the runtime, and what they raise is the host's."""
    if isinstance(error, Failure | HostError):
        return False
    handlers = map(signal.getsignal, signal.valid_signals())
    codes = {getattr(getattr(each, "func", each), "__code__", None) for each in handlers}
    frames = traceback.walk_tb(error.__traceback__)
    # A wrapped package may raise any class, as Rust's panics are no `Exception`.
    is_signal = (
        isinstance(error, KeyboardInterrupt) if catalog.wraps else not isinstance(error, Exception)
    )
    return is_signal or any(frame.f_code in codes for frame, _ in frames)


def getenv(name: str) -> str:
    """Empty if it is not set. `os.environ` is a copy that misses what a host sets later."""
    if function := offered.get("getenv"):
        return str(invoke(function, [name]) or "")
    read = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.c_char_p)(("getenv", ctypes.CDLL(None)))
    return os.fsdecode(read(name.encode()) or b"")
