"""The messages exchanged with a driver, as a readable list of calls."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_conformance.protocol.process import Message
from mxloom_conformance.protocol.values import Handle, decode


@dataclass
class Exchange:
    sent: Message
    answer: Message | None = None
    hidden: bool = False
    failed: bool = False
    """Whether the answer is the one that a failure is about."""


class Transcript:
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Leave the block's calls out of the listing, unless it fails."""
        start = len(self.exchanges)
        yield
        for exchange in self.exchanges[start:]:
            exchange.hidden = True

    def hand_over(self, language: str) -> None:
        """Marks that the following calls go to another language's driver."""
        self.exchanges.append(Exchange({"type": "hand over", "language": language}))

    def listing(self) -> list[str]:
        listing = _Listing()
        for exchange in self.exchanges:
            housekeeping = exchange.sent["type"] == "drop" and exchange is not self.exchanges[-1]
            if not (exchange.hidden or housekeeping):
                listing.add(exchange)
        return listing.lines


def show(value: object) -> str:
    """A decoded value on one line."""
    match value:
        case np.ndarray():
            text = np.array2string(value, separator=", ", precision=6, suppress_small=True)
            return re.sub(r"(?<=\[) | (?=[,\]])", "", " ".join(text.split()))
        case list() | tuple():
            return f"[{', '.join(map(show, value))}]"
        case dict():
            return "{" + ", ".join(f"{show(k)}: {show(v)}" for k, v in value.items()) + "}"
        case Handle():
            return "an object"
        case str():
            return json.dumps(value, ensure_ascii=False)
    return str(value)


class _Listing:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._names: dict[int, str] = {}
        self._uses: Counter[str] = Counter()
        self._open_calls: list[tuple[int, str]] = []
        """For each call that has no outcome yet: its line, and the stem of its results' names."""

    def add(self, exchange: Exchange) -> None:
        match exchange.sent:
            case {"type": "call", "function": key, "receiver": receiver, "args": args}:
                owner, _, member = key.rpartition(".")
                callee = self._callee(key, receiver)
                arguments = ", ".join(f"{name}={self._value(arg)}" for name, arg in args.items())
                self._begin(f"{callee}({arguments})", _stem(owner, member))
            case {"type": "return", "value": value}:
                self._write("end" if value is None else f"return {self._value(value)}")
            case {"type": "throw", "token": token}:
                self._write(f"throw exception{token}")
            case {"type": "drop", "objects": numbers}:
                self._begin(f"drop {len(numbers)} objects", "")
            case {"type": "hand over", "language": language}:
                self._write(f"in {language}:")
                self._names.clear()
            case {"type": command}:
                self._begin(command, "")
        mark = "  <-- wrong" if exchange.failed else ""
        match exchange.answer:
            case None | {"type": "entered"}:
                pass
            case {"type": "invoke", "callback": number, "args": list(args)}:
                given = self._value(args, "argument")
                self._write(f"callback{number} is called with {given}{mark}")
            case outcome if self._open_calls:
                position, stem = self._open_calls.pop()
                self.lines[position] += self._outcome(outcome, stem) + mark

    def _callee(self, key: str, receiver: Any) -> str:
        match receiver:
            case None:
                return key
            case {"overrides": methods}:
                listed = ", ".join(f"{name}={self._value(f)}" for name, f in methods.items())
                return f"subclass({listed}).new" if listed else f"subclass({key})"
        return f"{self._value(receiver)}.{key.rpartition('.')[2]}"

    def _begin(self, text: str, stem: str) -> None:
        self._write(text)
        self._open_calls.append((len(self.lines) - 1, stem))

    def _write(self, text: str) -> None:
        self.lines.append("    " * len(self._open_calls) + text)

    def _outcome(self, answer: Message, stem: str) -> str:
        match answer:
            case {"type": "result", "value": value}:
                return "" if value is None else f" -> {self._value(value, stem)}"
            case {"type": "error", "kind": kind}:
                return f" -> error of kind {kind}"
            case {"type": "thrown", "token": token}:
                return f" -> throws exception{token}"
        return f" -> {answer.get('type')}"

    def _value(self, wire: Any, stem: str = "object") -> str:
        match wire:
            case list():
                return f"[{', '.join(self._value(item, stem) for item in wire)}]"
            case {"callback": number}:
                return f"callback{number}"
            case {"object": int(number)}:
                if number not in self._names:
                    self._uses[stem] += 1
                    self._names[number] = f"{stem}{self._uses[stem]}"
                return self._names[number]
        try:
            if isinstance(wire, dict) and "map" in wire:
                pairs = (f"{self._value(k)}: {self._value(v, stem)}" for k, v in wire["map"])
                return "{" + ", ".join(pairs) + "}"
            return show(decode(wire, str))
        except (TypeError, ValueError):
            return json.dumps(wire)


def _stem(owner: str, member: str) -> str:
    if owner == "syntax":
        return "result"
    if member == "cpu":
        return "context"
    if owner == "ParameterDict" and member == "get":
        return "parameter"
    if member in ("new", "create", "load") or owner in ("nd", "sym", "NDArray"):
        return {"nd": "array", "NDArray": "array", "sym": "symbol"}.get(owner, owner.lower())
    return member.rpartition("_")[2]
