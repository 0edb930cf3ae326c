"""What a probe sees: compared with the recording at once, or written down by the recorder."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance import packing
from mxloom_conformance.checker import Checker, require_error
from mxloom_conformance.coverage import library
from mxloom_conformance.protocol.session import Outcome
from mxloom_conformance.protocol.values import Handle
from mxloom_generator.typesystem import OptionalOf, Primitive

RECORD = Path(__file__).with_name("recorded")

_PRECISION = 5e-5
_SIMPLE = (Primitive.BOOL, Primitive.INT, Primitive.FLOAT, Primitive.STRING)
_UNKNOWN = {"unknown": 1}
"""Recorded for a property that MXNet's object does not have."""
_REFUSED = {"refused": 1}


class Notes:
    def __init__(self, check: Checker, recorded: Sequence[Any] | None) -> None:
        """Without a recording, it makes one in `seen`."""
        self.check, self.api, self.session = check, check.api, check.session
        self.make, self.call, self.folder = check.api.make, check.session.call, check.folder
        self.seen: list[Any] = []
        self._recorded = recorded

    def take(self, observe: Callable[[Notes], None]) -> None:
        observe(self)
        if self._recorded is not None:
            self.check.equal("the number of results", len(self.seen), len(self._recorded))

    def see(self, subject: str, value: Any) -> None:
        """An object must be an array. A list of them, or a map, is seen item by item."""
        match value:
            case Handle():
                self.see(subject, self.api.read(value))
            case list() if _holds_arrays(value):
                self.see(f"the length of {subject}", len(value))
                for position, item in enumerate(value):
                    self.see(f"{subject} [{position}]", item)
            case dict() if _holds_arrays(value):
                self.see(f"the keys of {subject}", sorted(value))
                for key in sorted(value):
                    self.see(f"{subject} [{key!r}]", value[key])
            case _ if self._recorded is None:
                self.seen.append(_written(value))
            case _:
                self._compare(subject, value, self._next())

    def get(self, key: str, receiver: Handle | None = None, /, **args: object) -> None:
        """See the result of a call."""
        self.see(key, self.call(key, receiver, **args))

    def attempt(self, key: str, receiver: Handle | None = None, /, **args: object) -> Outcome:
        """Make a call that may be refused, and see whether it is."""
        outcome = self.session.attempt(key, receiver, **args)
        if self._recorded is None:
            self.seen.append(_REFUSED if outcome.type == "error" else None)
        expected = self.seen[-1] if self._recorded is None else self._next()
        if expected == _REFUSED:
            require_error(outcome, None, None)
        else:
            outcome.result()
        return outcome

    def properties(self, instance: Handle, cls: str) -> None:
        """See each property of a class and its ancestors that is a number, a flag or a string."""
        for key in _simple_getters(cls):
            if self._recorded is not None and self._recorded[len(self.seen)] == _UNKNOWN:
                self._next()
            elif self._recorded is None and not self._has(instance, key):
                self.seen.append(_UNKNOWN)
            else:
                self.get(key, instance)

    def _has(self, instance: Handle, key: str) -> bool:
        is_there = key not in self.session.absent
        return is_there and self.session.attempt(key, instance).type == "result"

    def _next(self) -> Any:
        assert self._recorded is not None
        self.seen.append(self._recorded[len(self.seen)])
        return self.seen[-1]

    def _compare(self, subject: str, actual: Any, expected: Any) -> None:
        match expected:
            case {"array": str(packed)}:
                packing.compare(self.check, subject, actual, packed)
            case float():
                self.check.close(subject, actual, expected, _PRECISION * min(1, abs(expected)))
            case list() if any(isinstance(item, float | list) for item in expected):
                for position, item in enumerate(self.check.items(subject, actual, len(expected))):
                    self._compare(f"{subject} [{position}]", item, expected[position])
            case _:
                self.check.equal(subject, actual, expected)


def _holds_arrays(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_holds_arrays, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Handle | np.ndarray)


def _written(value: Any) -> Any:
    match value:
        case np.ndarray():
            return {"array": packing.pack(value)}
        case float():
            return float(f"{value:.6g}")
        case list():
            return list(map(_written, value))
    return value


@functools.cache
def _simple_getters(cls: str) -> list[str]:
    return [
        each.getter.key
        for ancestor in library().lineage(cls)
        for each in ancestor.properties
        if not (each.getter.support or each.getter.typing)
        and (each.type.item if isinstance(each.type, OptionalOf) else each.type) in _SIMPLE
    ]


@functools.cache
def load_recorded() -> Mapping[str, Sequence[Any]]:
    """What each probe saw, by its name."""
    texts = (path.read_text(encoding="utf-8") for path in sorted(RECORD.glob("*.jsonl")))
    return {name: seen for name, *seen in map(json.loads, "".join(texts).splitlines())}
