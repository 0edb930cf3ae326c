"""Calls from the runtime into a host."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Sequence
from typing import Any

from mxloom_runtime.abi import caller, native
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostError, HostValue
from mxloom_runtime.abi.wire import OMITTED, Decoder, Encoder

_tickets = itertools.count(1)
_replies: dict[int, tuple[int, Any] | None] = {}


def _require_room() -> None:
    """Checks the depth early, since a RecursionError could also hit the error reporting."""
    try:
        sys._getframe(sys.getrecursionlimit() * 2 // 3)
    except ValueError:
        return
    raise Failure("callbacks are nested too deeply; one may be calling itself", kind="value")


def invoke(target: HostValue, arguments: Sequence[Any]) -> Any:
    if _replies:
        _require_room()
    encoder = Encoder(catalog.class_id)
    scope, values = encoder.items([caller.current.scope]), encoder.items(arguments)
    ticket = next(_tickets)
    _replies[ticket] = None
    try:
        found = target.invoke(scope, values, len(arguments), ticket)
    finally:
        reply = _replies.pop(ticket)
    if not found:
        encoder.take_back()
    if reply is None:
        raise Failure("a callback gave no reply" if found else f"there is no host {target.host}")
    status, value = reply
    if status == native.OK:
        return None if value is OMITTED else value
    match value:
        case BaseException():
            raise value
        case [str(message), HostValue() | None as cause]:
            raise HostError(message, cause)
    raise Failure("a callback failed without saying why")


def take_reply(ticket: int, status: int, address: int) -> None:
    try:
        value = Decoder().decode(address, 1)[0]
    except Failure as error:
        status, value = native.ERROR, [f"a callback's result is unusable: {error}", None]
    except BaseException as error:
        status, value = native.ERROR, error
    if ticket in _replies:
        _replies[ticket] = (status, value)
