"""The oracle's side of the driver protocol."""

from __future__ import annotations

import copy
import itertools
import json
import keyword
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance.libraries.oracle import CLASS_OF, FORBIDDEN, MISFIT, UNUSABLE
from mxloom_conformance.libraries.oracle.arguments import Arguments, HostFunction
from mxloom_conformance.libraries.oracle.classes import Classes
from mxloom_conformance.libraries.oracle.guard import Guard, TooSlow
from mxloom_conformance.libraries.oracle.invoking import invoke
from mxloom_conformance.libraries.oracle.results import Held, MisfitError, Results, UnusableError
from mxloom_conformance.protocol import values
from mxloom_generator.model import Callback, Function, Library, Role
from mxloom_generator.typesystem import ContextOf, Primitive

Message = dict[str, Any]

_LONGEST_ANSWER_BYTES = 400_000
_CAPABILITIES = ("callbacks", "scopes", "subclasses", "dynamic_members", "static_members")
_UNUSABLE = (TooSlow, UnusableError, MemoryError, RecursionError, SystemExit, KeyboardInterrupt)
_BEYOND_MEMORY = re.compile("too (big|large)|Maximum allowed")


class _ThrownError(Exception):
    """A callback's exception, whose argument is the token."""


class Server:
    def __init__(self, library: Library, scratch: Path) -> None:
        # The library may print, or read its standard input.
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        warnings.simplefilter("ignore")
        self._library, self._classes = library, Classes(library)
        self._functions = {function.key: function for function in library.all_functions()}
        for function in library.functions:
            if not function.runtime.startswith("abi."):
                self._classes.find(function.runtime)
        self._results = Results(library, self._classes)
        self._objects: dict[int, object] = {}
        self._numbers: dict[int, int] = {}
        self._new_numbers = itertools.count(1)
        self._guard = Guard(scratch)

    def run(self) -> None:
        self._send({"type": "hello", "protocol": 1, "language": "", "capabilities": _CAPABILITIES})
        for message in self._messages():
            self._send(self._answer(message))
        os._exit(0)

    def _messages(self) -> Iterator[Message]:
        return map(json.loads, self._input)

    def _send(self, message: Message) -> None:
        try:
            line = json.dumps(message, ensure_ascii=False).encode()
        except (UnicodeEncodeError, RecursionError):
            line = b""
        if not 0 < len(line) < _LONGEST_ANSWER_BYTES:
            line = json.dumps(_error(UNUSABLE, "its result cannot be compared")).encode()
        self._output.write(line + b"\n")
        self._output.flush()

    def _serve_inside(self, announcement: Message) -> Any:
        with self._guard.paused():
            self._send(announcement)
            for message in self._messages():
                if message["type"] == "return":
                    return self._decode(message["value"])
                if message["type"] == "throw":
                    raise _ThrownError(message["token"])
                self._send(self._answer(message))
        os._exit(0)

    def _answer(self, message: Message) -> Message:
        if message["type"] == "drop":
            for number in message["objects"]:
                del self._numbers[id(self._objects.pop(number))]
            return {"type": "result", "value": None}
        arguments = {name: self._decode(value) for name, value in message["args"].items()}
        if message["function"] == CLASS_OF:
            return {"type": "result", "value": self._classes.name_of(arguments["value"].instance)}
        function = self._functions[message["function"]]
        try:
            with self._guard.watching(), np.errstate(all="ignore"):
                result = self._call(function, message["receiver"], arguments)
                answer = {"type": "result", "value": self._result(function, result)}
        except BaseException as error:
            answer = self._failure(error)
        return _error(FORBIDDEN, self._guard.attempt) if self._guard.attempt else answer

    def _failure(self, error: BaseException) -> Message:
        if isinstance(error, _ThrownError):
            return {"type": "thrown", "token": error.args[0]}
        if isinstance(error, MisfitError):
            return _error(MISFIT, str(error))
        if not isinstance(error, _UNUSABLE):
            try:
                text = str(error.strerror if getattr(error, "filename", None) else error)  # type: ignore[attr-defined]
                if not _BEYOND_MEMORY.search(text):
                    return self._with_fields(_error(self._classes.kind_of(error), text), error)
            except BaseException as further:
                return self._failure(
                    further if isinstance(further, MisfitError) else UnusableError()
                )
        is_explained = isinstance(error, UnusableError) and error.args
        return _error(UNUSABLE, error.args[0] if is_explained else type(error).__name__)

    def _call(self, function: Function, receiver: Any, given: dict[str, Any]) -> Any:
        if function.key == "base.deep_copy":
            return copy.deepcopy(given["value"].instance)
        is_direct = self._library.is_direct(function)
        arguments = self._arguments(function).of(function.params, given)
        if function.has_receiver:
            instance = self._decode(receiver).instance
            if function.role is Role.SETTER:
                return setattr(instance, function.runtime, arguments["value"])
            if function.enters:
                return instance
            target = getattr(instance, function.runtime)
        elif function.owner:
            target = self._classes.find(self._library.objects[function.owner].runtime)
            if function.role is Role.STATIC:
                target = getattr(target, function.runtime)
            elif receiver:
                target = self._subclass(target, receiver["overrides"])
        else:
            target = self._classes.find(function.runtime)
        if function.role is Role.GETTER or function.constant:
            return target
        if is_direct:
            return invoke(target, function.params, arguments)
        return target(**{n + "_" * keyword.iskeyword(n): value for n, value in arguments.items()})

    def _arguments(self, function: Function) -> Arguments:
        is_direct = self._library.is_direct(function)
        return Arguments(self._library, self._classes, self._results, is_direct)

    def _subclass(self, cls: type, overrides: dict[str, Any]) -> Callable[..., Any]:
        members = {self._functions[key]: self._decode(host) for key, host in overrides.items()}
        driven = type("Driven", (cls,), {})

        def construct(*positional: Any, **named: Any) -> Any:
            # A host's overrides take effect once its object is constructed.
            instance = driven(*positional, **named)
            for member, host in members.items():
                setattr(driven, member.runtime, self._override(member, host))
            return instance

        construct.__wrapped__ = cls  # type: ignore[attr-defined]
        return construct

    def _override(self, member: Function, host: HostFunction) -> object:
        signature = Callback(
            name="", doc="", location=member.location, params=member.params, returns=member.returns
        )

        def method(instance: object, *positional: Any, **named: Any) -> Any:
            bound = HostFunction(lambda given: host.call([Held(instance), *given]))
            return self._arguments(member).function(signature, bound)(*positional, **named)

        return property(method) if member.role is Role.GETTER else method

    def _result(self, function: Function, result: Any) -> Any:
        if function.returns is Primitive.SCOPE:
            current = self._classes.find("abi.caller.current")
            outer, current.scope = current.scope, result
            try:
                self._serve_inside({"type": "entered"})
            finally:
                current.scope = outer
        elif isinstance(function.returns, ContextOf):
            self._run_block(function.returns, result)
        elif function.returns:
            return self._encode(self._results.value(function.returns, result))
        return None

    def _run_block(self, type_: ContextOf, manager: Any) -> None:
        if not isinstance(manager, AbstractContextManager):
            raise MisfitError(f"a {type(manager).__name__} is no context manager")
        thrown = None
        with manager as given:
            value = self._encode(self._results.value(type_.item, given)) if type_.item else None
            try:
                if not self._guard.attempt:
                    self._serve_inside({"type": "entered", "value": value})
            except _ThrownError as error:
                thrown = error
                raise
        # A manager cannot suppress the exception of another language's block.
        if thrown:
            raise thrown

    def _with_fields(self, answer: Message, error: BaseException) -> Message:
        values = []
        for field in self._library.errors[answer["kind"]].fields:
            name = field.runtime or field.name
            given = getattr(error, "fields", None)
            value = getattr(error, name, field.default)
            values.append(
                self._results.value(
                    field.type, given.get(name, value) if isinstance(given, dict) else value
                )
            )
        return {**answer, "fields": self._encode(values)}

    def _decode(self, wire: Any) -> Any:
        match wire:
            case {"callback": number}:
                invoking = {"type": "invoke", "callback": number}
                return HostFunction(
                    lambda given: self._serve_inside({**invoking, "args": self._encode(given)})
                )
            case list():
                return list(map(self._decode, wire))
            case {"map": pairs}:
                return {key: self._decode(item) for key, item in pairs}
        return values.decode(wire, lambda number: Held(self._objects[number]))

    def _encode(self, value: Any) -> Any:
        match value:
            case Held(instance):
                if id(instance) not in self._numbers:
                    self._numbers[id(instance)] = number = next(self._new_numbers)
                    self._objects[number] = instance
                return {"object": self._numbers[id(instance)]}
            case list():
                return list(map(self._encode, value))
            case dict():
                return {"map": [[key, self._encode(item)] for key, item in value.items()]}
        return values.encode(value, id)


def _error(kind: str, message: str) -> Message:
    return {"type": "error", "kind": kind, "message": message}
