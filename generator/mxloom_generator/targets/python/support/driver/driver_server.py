"""A driver's side of the protocol, for any Python package."""

from __future__ import annotations

import gc
import inspect
import itertools
import json
import logging
import operator
import os
import struct
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, KeysView, Mapping, ValuesView
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from types import ModuleType
from typing import Any, Literal

import numpy as np

Message = dict[str, Any]
Call = Callable[[Any, dict[str, Any]], Any]
"""Takes the receiver and the arguments by name."""

MOST_ITEMS = 64
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Scope:
    block: AbstractContextManager[object]
    gives: bool = False


@dataclass(frozen=True)
class Overrides:
    attributes: dict[str, object]


@dataclass(frozen=True)
class Member:
    style: Literal["function", "constant", "method", "getter", "setter"]
    path: str
    """From the package for a function, and otherwise from the receiver."""
    variadic: str | None = None
    keywords: str | None = None
    leading: tuple[str, ...] = ()
    """The parameters before the variadic one."""
    underscored: tuple[str, ...] = ()
    """The parameters that have an underscore after their names."""
    scope: bool = False
    gives: bool = False
    """Its block is given a value."""
    iterator: bool = False
    is_implicit: bool = False
    """`for` or `with` calls it."""
    live: bool = False
    params: tuple[str, ...] = ()
    """The names in order, of a member that can be overridden."""

    def within(self, package: object) -> Call:
        def call(receiver: Any, args: dict[str, Any]) -> Any:
            if self.style == "setter":
                return self._assign(receiver, *args.values())
            holder = package if self.style in ("function", "constant") else receiver
            found = operator.attrgetter(self.path)(holder)
            if self.style in ("getter", "constant"):
                return found
            if isinstance(receiver, Overrides):
                found = type(f"Driven{found.__name__}", (found,), receiver.attributes)
            positional = args.pop(self.variadic, ()) if self.variadic else ()
            named = args.pop(self.keywords, {}) if self.keywords else {}
            args = {name + "_" * (name in self.underscored): each for name, each in args.items()}
            if positional and self.leading:
                slots = list(inspect.signature(found).parameters.values())[: len(self.leading)]
                positional = [*(args.pop(each.name, each.default) for each in slots), *positional]
            try:
                result = receiver if self.is_implicit else found(*positional, **args, **named)
            except StopIteration:
                return None
            if self.iterator:
                return list(itertools.islice(result, MOST_ITEMS))
            return Scope(result, self.gives) if self.scope else result

        return call

    def _assign(self, receiver: Any, value: Any) -> None:
        view = getattr(receiver, self.path) if self.live and value is not None else None
        if view is None:
            setattr(receiver, self.path, value)
            return
        view.clear()
        if isinstance(view, list):
            view.extend(value)
            return
        for key, item in value.items():
            view[key] = item

    def override(self, callback: Callable[..., Any]) -> object:
        """What a subclass has under this member's name, so that the callback answers for it."""

        def method(instance: object, *args: Any, **named: Any) -> Any:
            if self.variadic:
                fixed = self.params.index(self.variadic)
                args = (*args[:fixed], args[fixed:])
            if self.keywords:
                named = {self.keywords: named}
            result = callback(instance, *args, *(named.get(n) for n in self.params[len(args) :]))
            if self.path == "next" and result is None:
                raise StopIteration
            return result

        return property(method) if self.style == "getter" else method


class ThrownError(Exception):
    def __init__(self, token: int) -> None:
        super().__init__(f"the suite's exception {token}")
        self.token = token
        self.identity = id(self)

    def is_intact(self) -> bool:
        """Whether it is the object that was thrown, with a traceback that leads to the throw."""
        innermost = traceback.extract_tb(self.__traceback__)[-1]
        return self.identity == id(self) and innermost.name == "_serve_inside"


class DriverError(Exception):
    """The suite asked for something that does not exist."""


class Warnings(logging.Handler):
    """Collects warnings, whether they come through `warnings` or through `logging`."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.texts: list[str] = []
        logging.getLogger().addHandler(self)
        logging.captureWarnings(True)
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)

    def emit(self, record: logging.LogRecord) -> None:
        self.texts.append(record.getMessage())


class Server:
    def __init__(
        self,
        language: str,
        calls: Mapping[str, Call],
        members: Mapping[str, Member],
        error_kinds: Mapping[type, str],
        error_fields: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        self._language = language
        self._calls = calls
        self._members = members
        self._error_kinds = error_kinds
        self._error_fields = error_fields or {}
        self._objects: dict[int, object] = {}
        self._numbers_by_id: dict[int, int] = {}
        self._new_numbers = itertools.count(1)
        self._warnings = Warnings()
        # Whatever the package prints must not get in among the messages.
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    def run(self) -> None:
        capabilities = ["callbacks", "scopes", "warnings", "subclasses", "dynamic_members"]
        if "base.live_handles" in self._calls:
            capabilities += ["collect", "cycles"]
        self._send(
            {
                "type": "hello",
                "protocol": 1,
                "language": self._language,
                "capabilities": capabilities,
                "forms": [key for key in self._calls if key.startswith("syntax.")],
            }
        )
        for message in self._messages():
            self._send(self._answer(message))

    def _messages(self) -> Iterator[Message]:
        return map(json.loads, sys.stdin.buffer)

    def _send(self, message: Message) -> None:
        if self._warnings.texts:
            message["warnings"], self._warnings.texts = self._warnings.texts, []
        self._output.write(json.dumps(message).encode() + b"\n")
        self._output.flush()

    def _serve_inside(self, announcement: Message) -> Any:
        """Serve messages inside a callback or a scope, until one ends it."""
        self._send(announcement)
        for message in self._messages():
            if message["type"] == "return":
                return self._decode(message["value"])
            if message["type"] == "throw":
                raise ThrownError(message["token"])
            self._send(self._answer(message))
        # SystemExit would be caught on its way through the runtime.
        os._exit(0)

    def _answer(self, message: Message) -> Message:
        try:
            return {"type": "result", "value": self._encode(self._perform(message))}
        except Exception as error:
            if isinstance(error, ThrownError) and error.is_intact():
                return {"type": "thrown", "token": error.token}
            for cls in type(error).__mro__:
                if cls in self._error_kinds:
                    return self._error(self._error_kinds[cls], error)
            return {"type": "fault", "message": traceback.format_exc()}

    def _error(self, kind: str, error: Exception) -> Message:
        fields = [getattr(error, name) for name in self._error_fields.get(kind, ())]
        answer = {"type": "error", "kind": kind, "message": str(error)}
        return {**answer, "fields": self._encode(fields)} if fields else answer

    def _perform(self, message: Message) -> Any:
        match message:
            case {"type": "call", "function": key, "args": args} if key in self._calls:
                receiver = self._decode(message.get("receiver"))
                result = self._calls[key](receiver, {n: self._decode(a) for n, a in args.items()})
                if not isinstance(result, Scope):
                    return result
                with result.block as given:
                    value = {"value": self._encode(given)} if result.gives else {}
                    self._serve_inside({"type": "entered", **value})
            case {"type": "drop", "objects": numbers}:
                for number in numbers:
                    del self._numbers_by_id[id(self._find(number))], self._objects[number]
            case {"type": "collect"}:
                gc.collect()
                return self._calls["base.live_handles"](None, {})
            case _:
                raise DriverError(f"cannot serve {message}")
        return None

    def _find(self, number: int) -> object:
        if number not in self._objects:
            raise DriverError(f"there is no object {number}")
        return self._objects[number]

    def _decode(self, wire: Any) -> Any:
        match wire:
            case list():
                return [self._decode(item) for item in wire]
            case {"object": number}:
                return self._find(number)
            case {"float": bits}:
                return struct.unpack(">d", bytes.fromhex(bits))[0]
            case {"array": dtype, "shape": shape, "data": data}:
                return np.frombuffer(bytearray.fromhex(data), dtype).reshape(shape)
            case {"map": pairs}:
                return {self._decode(key): self._decode(value) for key, value in pairs}
            case {"time": microseconds}:
                return EPOCH + timedelta(microseconds=microseconds)
            case {"bytes": data}:
                return bytes.fromhex(data)
            case {"overrides": callbacks}:
                pairs = [(self._members[key], self._decode(f)) for key, f in callbacks.items()]
                return Overrides({member.path: member.override(f) for member, f in pairs})
            case {"callback": number}:
                held = self._decode(wire.get("holds"))
                return lambda *args, _held=held, **named: self._serve_inside(
                    {
                        "type": "invoke",
                        "callback": number,
                        "args": self._encode([*args, *named.values()]),
                    }
                )
        return wire

    def _encode(self, value: Any) -> Any:
        match value:
            case None | bool() | int() | str():
                return value
            case float():
                return {"float": struct.pack(">d", value).hex()}
            case np.ndarray():
                data = value.tobytes().hex()
                return {"array": value.dtype.name, "shape": value.shape, "data": data}
            case np.generic():
                return self._encode(value.item())
            case type() | np.dtype():
                return np.dtype(value).name
            case ModuleType():
                return "sym" if "sym" in value.__name__ else "nd"
            case datetime():
                return {"time": (value - EPOCH) // timedelta(microseconds=1)}
            case bytes():
                return {"bytes": value.hex()}
            case dict():
                return {"map": [self._encode(pair) for pair in value.items()]}
            case list() | tuple() | KeysView() | ValuesView():
                return [self._encode(item) for item in value]
        if id(value) not in self._numbers_by_id:
            self._numbers_by_id[id(value)] = number = next(self._new_numbers)
            self._objects[number] = value
        return {"object": self._numbers_by_id[id(value)]}
