"""Calls from the runtime into a host."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from mxloom_runtime.abi import caller, native
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostError, HostValue
from mxloom_runtime.abi.wire import OMITTED, Decoder, Encoder

_tickets = itertools.count(1)
_replies: dict[int, tuple[int, Any] | None] = {}


def invoke(target: HostValue, arguments: Sequence[Any]) -> Any:
    encoder = Encoder(catalog.class_id)
    scope, values = (
        native.ffi.cast("mxl_value *", encoder.items(items))
        for items in ([caller.current.scope], arguments)
    )
    ticket = next(_tickets)
    _replies[ticket] = None
    try:
        found = native.lib.mxl_invoke_host(
            target.host, target.context, scope, values, len(arguments), ticket
        )
    finally:
        reply = _replies.pop(ticket)
    if reply is None:
        raise Failure("a callback gave no reply" if found else f"there is no host {target.host}")
    status, value = reply
    if status == native.OK:
        return None if value is OMITTED else value
    match value:
        case [str(message), HostValue() | None as cause]:
            raise HostError(message, cause)
    raise Failure("a callback failed without saying why")


def take_reply(ticket: int, status: int, pointer: Any) -> None:
    try:
        value = Decoder().decode(pointer, 1)[0] if pointer else None
    except BaseException as error:
        status, value = native.ERROR, [f"a callback's result is unusable: {error}", None]
    if ticket in _replies:
        _replies[ticket] = (status, value)
