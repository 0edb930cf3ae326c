"""Candidate simplifications of a sequence. Each must be replayed to see whether it still fails."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from mxloom_conformance.reproduction.sequence import (
    Block,
    Call,
    all_calls,
    inputs,
    nodes,
    rewritten,
    tagged,
)

Edit = Callable[[Call], Call | None]
"""Returns a call's replacement, or None to remove the call."""

_SHARED = ("cpu", "gpu")
"""These return immutable objects, so sharing one does not make two calls dependent."""
_READERS = (*_SHARED, "KVStore.type", "NDArray.copy", "NDArray.to_array", "NDArray.tostype")


class _BrokenError(Exception):
    pass


def edited(calls: list[Call], edit: Edit) -> list[Call] | None:
    """An edited copy, without calls whose arguments no longer exist. None if the check is one."""
    known: set[int] = set()

    def copy_block(block: Block) -> Block:
        known.update(tagged("object", block.args))
        inner = copy(block.calls)
        if not known.issuperset(tagged("object", block.ending)):
            raise _BrokenError
        return dataclasses.replace(block, calls=inner)

    def copy(siblings: list[Call]) -> list[Call]:
        kept = []
        for call in map(edit, siblings):
            if call and known.issuperset(tagged("object", inputs(call))):
                kept.append(dataclasses.replace(call, blocks=list(map(copy_block, call.blocks))))
                known.update(tagged("object", call.result))
        return kept

    try:
        result = copy(calls)
    except _BrokenError:
        return None
    return result if any(node.expectation for node in nodes(result)) else None


def removing(doomed: Collection[Call]) -> Edit:
    return lambda call: None if call in doomed else call


def safe_edits(calls: list[Call]) -> Iterator[Edit]:
    """Edits that cannot change the expected value.

    It is not enough that the sequence still fails without a call: the bug may be that this call is
    ignored.
    """
    idle = _idle(calls)
    if idle:
        yield removing(idle)
    for call in reversed(all_calls(calls)):
        if call in idle:
            yield removing([call])


def bold_edits(calls: list[Call]) -> Iterator[Edit]:
    """Edits that may change the expected value, so a reference driver must confirm them."""
    flat = all_calls(calls)
    for length in (4, 2, 1):
        for end in range(len(flat), length - 1, -length):
            yield removing(flat[end - length : end])
    # Do not merge contexts: the rules do not cover a context that is listed twice.
    flat = [call for call in flat if call.function not in _SHARED]
    for call in reversed(flat):
        for name, value in call.args.items():
            rest = {other: kept for other, kept in call.args.items() if other != name}
            yield partial(_with_args, call, rest)
            for shorter in _shorter(value):
                yield partial(_with_args, call, {**call.args, name: shorter})
    makers = [call for call in flat if isinstance(call.result, dict) and "object" in call.result]
    for position, call in reversed(list(enumerate(makers))):
        for earlier in makers[:position]:
            if earlier.result != call.result and _family(earlier) == _family(call):
                yield partial(_reusing, call, earlier.result)


def _family(call: Call) -> str:
    owner = call.function.partition(".")[0]
    return {"NDArray": "nd", "Parameter": "nd", "Symbol": "sym"}.get(owner, owner)


def _with_args(chosen: Call, args: dict[str, Any], call: Call) -> Call:
    return dataclasses.replace(call, args=args) if call is chosen else call


def _reusing(maker: Call, replacement: Any, call: Call) -> Call | None:
    def swap(wire: Any) -> Any:
        return rewritten(wire, lambda part: replacement if part == maker.result else part)

    args = {name: swap(value) for name, value in call.args.items()}
    swapped = dataclasses.replace(call, receiver=swap(call.receiver), args=args)
    return None if call is maker else swapped


def _shorter(wire: Any) -> Iterator[Any]:
    match wire:
        case {"map": list(pairs)}:
            yield from ({"map": pairs[:at] + pairs[at + 1 :]} for at in range(len(pairs)))
        case [_, _, *_] if any(True for _ in tagged("object", wire)):
            yield from (wire[:at] + wire[at + 1 :] for at in range(len(wire)))


def _idle(calls: list[Call]) -> set[Call]:
    """The calls that the check does not depend on."""
    flat = all_calls(calls)
    connected = _connected(flat)
    needed: set[int] = set()
    for node in nodes(calls):
        if isinstance(node, Block):
            needed.update(tagged("object", node.ending))
    kept: set[Call] = set()
    for call in reversed(flat):
        objects = _objects(call)
        outside = not objects or any(True for _ in tagged("file", inputs(call)))
        matters = not _only_reads(call) and (outside or bool(objects & connected))
        # A read-only call that returns nothing writes its result into an argument.
        filled = list(call.args.values()) if call.observation and call.result is None else []
        supplies = needed.intersection(tagged("object", [call.result, filled]))
        if call.expectation or call.blocks or call.outcome is None or matters or supplies:
            kept.add(call)
            needed.update(tagged("object", inputs(call)))
    return set(flat) - kept


def _only_reads(call: Call) -> bool:
    operator = call.function.startswith(("nd.", "sym.")) and not call.function.endswith("_update")
    pure = operator and "out" not in call.args and "BatchNorm" not in call.function
    return call.observation or pure or call.function in _READERS


def _objects(call: Call) -> set[int]:
    given = [block.args for block in call.blocks]
    return set(tagged("object", [inputs(call), call.result, given]))


def _connected(flat: list[Call]) -> set[int]:
    """The objects that may share state with the check, or with a file or a callback."""
    shared = {n for call in flat if call.function in _SHARED for n in tagged("object", call.result)}
    groups = [_objects(call) - shared for call in flat]
    connected: set[int] = set()
    for call, group in zip(flat, groups, strict=True):
        if call.expectation or call.blocks or any(True for _ in tagged("file", inputs(call))):
            connected |= group
    while grown := [group for group in groups if group & connected and group - connected]:
        connected.update(*grown)
    return connected
