"""Finds the call that a failed comparison was about, and checks its result again on replay."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mxloom_conformance.claims import Claim, OutcomeClaim, ValueClaim
from mxloom_conformance.differences import first_difference
from mxloom_conformance.protocol.process import Message
from mxloom_conformance.protocol.session import Outcome
from mxloom_conformance.protocol.transcript import show
from mxloom_conformance.protocol.values import Handle, decode, encode
from mxloom_conformance.reproduction.recording import Recording
from mxloom_conformance.reproduction.sequence import (
    Call,
    Expectation,
    Node,
    children,
    parts,
    received,
)

_ROUNDINGS = 400
"""The tolerance for a value from another driver, in units of machine epsilon."""


def candidates(recording: Recording, claim: Claim | None) -> Iterator[tuple[Node, Expectation]]:
    """The calls that the failed comparison may have been about, the likeliest first."""
    match claim:
        case OutcomeClaim("survival") if recording.unfinished:
            yield recording.unfinished, Expectation("survival")
        case OutcomeClaim(kind, value, containing) if kind != "survival":
            for call in [node for node in recording.answered if isinstance(node, Call)][-1:]:
                yield call, Expectation(kind, value, containing=containing)
        case ValueClaim(actual, expected, tolerance):
            # An earlier answer can equal a number or a name by chance.
            recent = recording.answered[0 if isinstance(actual, np.ndarray) else -1 :]
            wanted = encode(_plain(expected), id)
            for node in reversed(recent):
                for path, part in parts(received(node)):
                    found = _is(part, actual) and difference(part, wanted, path, tolerance)
                    if found:
                        yield node, found


def difference(
    actual: Any, wanted: Any, path: tuple[int | str, ...] = (), tolerance: float | None = None
) -> Expectation | None:
    """The first part of `actual` that is not as `wanted`, of those that a program can compare."""
    if (actual is None) != (wanted is None) and not (_is_simple(actual) and _is_simple(wanted)):
        return Expectation("absent", wanted is None, path)
    if isinstance(wanted, dict) and "object" in wanted:
        return None
    if isinstance(wanted, dict) and wanted.keys() & {"array", "float"}:
        if tolerance is None:
            tolerance = rounding(wanted)
        expectation = Expectation("close", wanted, path, tolerance)
    elif _is_simple(wanted):
        expectation = Expectation("equal", wanted, path)
    elif len(found := children(actual)) != len(expected := children(wanted)):
        return Expectation("length", len(expected), path)
    else:
        shared = (step for step in expected if step in found)
        inner = (difference(found[at], expected[at], (*path, at), tolerance) for at in shared)
        return next(filter(None, inner), None)
    return None if _complaint(expectation, actual) is None else expectation


def given(answer: Message) -> Any:
    """A call's result, or a callback's arguments."""
    return answer.get("args", answer.get("value"))


def rounding(wire: Any) -> float:
    values = np.asarray(decode(wire, Handle))
    if values.dtype.kind != "f":
        return 0.0
    largest = np.abs(values[np.isfinite(values)]).max(initial=1.0)
    return max(1e-9, _ROUNDINGS * float(np.finfo(values.dtype).eps)) * float(largest)


def judge_value(expectation: Expectation, wire: Any) -> str | None:
    """A description of the actual value, or None if it is as expected."""
    for step in expectation.path:
        if step not in children(wire):
            return f"nothing at {show(list(expectation.path))}"
        wire = children(wire)[step]
    return _complaint(expectation, wire)


def locate(expectation: Expectation, wire: Any) -> str | None:
    """Where a call's result first differs from what was expected of it."""
    if expectation.kind not in ("equal", "close"):
        return None
    try:
        actual = decode(dict(parts(wire))[expectation.path], Handle)
    except (KeyError, ValueError):
        return None
    path = "".join(f"[{show(step)}]" for step in expectation.path)
    return first_difference(actual, decode(expectation.value, Handle), expectation.tolerance, path)


def judge_outcome(expectation: Expectation, answer: Message, warned: bool) -> str | None:
    match expectation.kind:
        case "warning":
            return None if warned else "none"
        case "survival":
            return None
        case "error":
            holds = answer["type"] == "error" and expectation.value in (None, answer.get("kind"))
            holds = holds and expectation.containing in str(answer.get("message"))
        case "thrown":
            holds = answer["type"] == "thrown" and answer.get("token") == expectation.value
        case _ if expectation.of_value and answer["type"] == "result":
            return judge_value(expectation, answer.get("value"))
        case _:
            holds = answer["type"] == "result"
    return None if holds else describe_answer(answer)


def describe_answer(answer: Message) -> str:
    if answer["type"] == "result":
        return "no error"
    kind, message = str(answer.get("kind")), str(answer.get("message"))
    return str(Outcome("", answer["type"], None, kind, message, answer.get("token")))


def describe(expectation: Expectation) -> str:
    match expectation.kind:
        case "equal" | "close":
            return show(decode(expectation.value, Handle))
        case "length":
            return f"{expectation.value} items"
        case "absent":
            return "no value" if expectation.value else "a value"
        case "error":
            text = f"an error of kind {expectation.value}" if expectation.value else "an error"
            return text + f" that says {show(expectation.containing)}" * bool(
                expectation.containing
            )
        case "thrown":
            return f"the host's exception {expectation.value}"
    return {"success": "a result", "warning": "a warning", "survival": "an answer"}[
        expectation.kind
    ]


def _complaint(expectation: Expectation, wire: Any) -> str | None:
    try:
        actual = decode(wire, Handle)
    except ValueError:
        return "a malformed value"
    match expectation.kind:
        case "absent":
            found = "no value" if actual is None else "a value"
            return None if (actual is None) == expectation.value else found
        case "length":
            count = len(children(wire))
            return None if count == expectation.value else f"{count} items"
        case "close":
            wanted = np.asarray(decode(expectation.value, Handle), np.float64)
            holds = (
                isinstance(actual, np.ndarray | float | int)
                and np.shape(actual) == wanted.shape
                and np.allclose(actual, wanted, 0, expectation.tolerance, equal_nan=True)
            )
        case _:
            holds = wire == expectation.value
    return None if holds else show(actual)


def _is_simple(wire: Any) -> bool:
    items = wire if isinstance(wire, list) else [wire]
    return wire is None or all(isinstance(item, int | str) for item in items)


def _plain(value: object) -> object:
    """Converts NumPy scalars and tuples to the types that the protocol has."""
    match value:
        case np.generic() | np.ndarray() if value.ndim == 0:
            return value.item()
        case list() | tuple():
            return list(map(_plain, value))
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case None | int() | float() | str() | np.ndarray() | Handle():
            return value
    return Handle(0)


def _is(wire: Any, actual: object) -> bool:
    try:
        value = decode(wire, Handle)
    except ValueError:
        return False
    if isinstance(value, np.ndarray) and isinstance(actual, np.ndarray):
        return np.array_equal(value.astype(actual.dtype), actual, equal_nan=True)
    return type(value) is type(actual) and show(value) == show(actual)
