"""Lets a host's garbage collector free a callback that refers to the object that holds it.

The host's table of values is a GC root. So the runtime pauses, and reports which values are
reachable only through which handles. The host moves those values from its table to the wrappers of
those handles, runs its collector, and puts the survivors back.
"""

from __future__ import annotations

import gc
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from types import FunctionType, ModuleType
from typing import Any

from mxloom_runtime.abi import handles, host, native, services
from mxloom_runtime.abi.invocation import invoke

_SECONDS_TO_STOP_OTHERS = 0.2
# Collections that free nothing may use this share of the time, plus this many seconds.
_SHARE_OF_TIME, _SECONDS_OF_CREDIT = 0.02, 0.25

_collecting = threading.Lock()
_paid_off_at = 0.0


def collect_if_due() -> None:
    """Called after a full collection in the host, which any cycle will have survived."""
    global _paid_off_at
    start = time.monotonic()
    if (_paid_off_at - start) * _SHARE_OF_TIME < _SECONDS_OF_CREDIT and not collect():
        _paid_off_at = max(_paid_off_at, start) + (time.monotonic() - start) / _SHARE_OF_TIME


def collect() -> bool:
    """Whether the host freed any value."""
    function = services.offered.get("collect")
    if not function or not _collecting.acquire(blocking=False):
        return False
    try:
        if not native.lib.mxl_close_gate_within(_SECONDS_TO_STOP_OTHERS):
            return False
        handles.drain()
        owners = _owners(function.host)
        has_freed = bool(owners and invoke(function, owners))
    finally:
        native.lib.mxl_open_gate(False)
        _collecting.release()
    handles.drain()
    host.forget_dead_values()
    return has_freed


def _owners(host_id: int) -> list[list[int]]:
    """Each value's context, followed by each handle that leads to it and its reference count."""
    handle_of = {id(handles.find(handle)): handle for handle in handles.live()}
    objects, holders = _graph(map(handles.find, handle_of.values()))
    # As in Python's own collector, a reference from outside the graph comes from a root: a global
    # or a running call. The probe measures the references that counting itself adds.
    objects[0] = object()
    references = dict(zip(objects, map(sys.getrefcount, objects.values()), strict=True))
    rooted = {
        address
        for address, count in references.items()
        if count - references[0] > len(holders[address]) + (address in handle_of)
    }
    owners = []
    for address, value in objects.items():
        if type(value) is host.ForeignValue and value.host == host_id:
            above = _ancestors(address, holders)
            if rooted.isdisjoint(above):
                owning = [handle_of[each] for each in above if each in handle_of]
                counts = [number for each in owning for number in (each, handles.count_of(each))]
                owners.append([value.context, *counts])
    return owners


def _graph(roots: Iterable[object]) -> tuple[dict[int, Any], dict[int, list[int]]]:
    """The objects that are reachable from the roots, by id, and the holder of each reference."""
    objects = {id(root): root for root in roots}
    holders: dict[int, list[int]] = defaultdict(list)
    pending = list(objects.values())
    while pending:
        holder = pending.pop()
        is_function = type(holder) is FunctionType
        parts = [holder.__closure__] if is_function else gc.get_referents(holder)  # type: ignore[attr-defined]
        for part in parts:
            if gc.is_tracked(part) and not isinstance(part, type | ModuleType):
                holders[id(part)].append(id(holder))
                if id(part) not in objects:
                    objects[id(part)] = part
                    pending.append(part)
    return objects, holders


def _ancestors(address: int, holders: Mapping[int, list[int]]) -> set[int]:
    found, pending = {address}, [address]
    while pending:
        unseen = set(holders[pending.pop()]) - found
        found |= unseen
        pending += unseen
    return found
