"""Calls into a driver, with the callbacks and scopes that nest inside them."""

from __future__ import annotations

import contextlib
import functools
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mxloom_conformance.claims import Claim, OutcomeClaim
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT, DriverProcess, Message
from mxloom_conformance.protocol.transcript import Exchange, Transcript, show
from mxloom_conformance.protocol.values import Handle, Overrides, decode, encode
from mxloom_toolchain.command import Command

_OTHER_FAMILY = {"static_members": "dynamic_members", "dynamic_members": "static_members"}


class MismatchError(Exception):
    """The driver's answer is not the one that the rules give."""

    def __init__(
        self, subject: str, expected: str, actual: str, claim: Claim | None = None
    ) -> None:
        super().__init__(f"{subject}: expected {expected}, got {actual}")
        self.subject = subject
        self.expected = expected
        self.actual = actual
        self.claim = claim


class MissingCapabilityError(Exception):
    """The check needs a feature that the driver did not declare."""


class HostError(Exception):
    """Raise this in a callback or a scope to make the driver throw an exception there."""

    def __init__(self, token: int) -> None:
        super().__init__(token)
        self.token = token


@dataclass(frozen=True)
class Outcome:
    function: str
    type: str
    """The type of the driver's reply."""
    value: Any = None
    kind: str = ""
    message: str = ""
    token: int | None = None

    def result(self) -> Any:
        if self.type != "result":
            raise MismatchError(self.function, "a result", str(self), OutcomeClaim("success"))
        return self.value

    def handle(self) -> Handle:
        if not isinstance(value := self.result(), Handle):
            raise MismatchError(self.function, "an object", show(value))
        return value

    def __str__(self) -> str:
        match self.type:
            case "result":
                return "no error" if self.value is None else f"the result {show(self.value)}"
            case "error":
                return f"an error of kind {self.kind}: {self.message}"
            case "thrown":
                return f"the host's exception {self.token}"
        return f"{self.type}: {self.message}"


class Observer:
    """Is told of a session's calls, and may change their arguments. This one does nothing."""

    def arguments(self, key: str, args: Mapping[str, Any]) -> Mapping[str, Any]:
        """The arguments with which a call is made."""
        return args

    def overriding(self, key: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        """The arguments with which an override is run."""
        return args

    def returned(self, key: str, args: Mapping[str, Any], result: object) -> None:
        """A call has given a result."""


class Session:
    """One long-lived driver. An object is released some time after its last `Handle` is freed."""

    def __init__(self, command: Command, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.calls = 0
        self.observer = Observer()
        self.absent: Collection[str] = ()
        """Functions that the target is known not to have."""
        self.transcript = Transcript()
        self.warnings: list[str] = []
        """Every warning since `reset`."""
        self.lacked: set[str] = set()
        """The capabilities and functions that checks needed and the driver lacks, until cleared."""
        self._start = functools.partial(DriverProcess, command, timeout)
        self._kept: set[int] = set()
        self._handles: weakref.WeakValueDictionary[int, Handle] = weakref.WeakValueDictionary()
        self._callbacks: list[Callable[..., Any]] = []
        self.process = self._start()

    def supports(self, capability: str) -> bool:
        return capability in self.process.capabilities

    def require(self, capability: str) -> None:
        if not self.supports(capability):
            # A dynamic driver need not serve static members, nor the other way round.
            if not self.supports(_OTHER_FAMILY.get(capability, capability)):
                self.lacked.add(capability)
            raise MissingCapabilityError(capability)

    def require_function(self, key: str) -> None:
        if not self.process.serves(key):
            self.lacked.add(key)
            raise MissingCapabilityError(key)

    def call(self, function: str, receiver: Handle | None = None, /, **args: object) -> Any:
        """Make a call that must succeed."""
        return self.attempt(function, receiver, **args).result()

    def attempt(self, function: str, receiver: Handle | None = None, /, **args: object) -> Outcome:
        self.require_function(function)
        return self._make(function, receiver, args)

    def subclass(
        self, parent: str, methods: Mapping[str, Callable[..., Any]], /, **args: object
    ) -> Handle:
        """An instance of a subclass. Name a method that `parent` inherits by its full key."""
        self.require("subclasses")
        keyed = {name if "." in name else f"{parent}.{name}": f for name, f in methods.items()}
        receiver = Overrides({key: self._noting(key, method) for key, method in keyed.items()})
        return self._make(f"{parent}.new", receiver, args).handle()

    @contextlib.contextmanager
    def scope(
        self, function: str, receiver: Handle | None = None, /, **args: object
    ) -> Iterator[None]:
        """Run a block in a scope. A `HostError` must come out of the driver's block as well."""
        self.require("scopes")
        self.require_function(function)
        answer = self._begin(function, receiver, args)
        if answer.get("type") != "entered":
            outcome = self._conclude(function, answer)
            raise MismatchError(function, "a scope", str(outcome), OutcomeClaim("success"))
        try:
            yield
        except HostError as thrown:
            outcome = self._conclude(function, self._throw(thrown.token))
            if outcome.token != thrown.token:
                claim = OutcomeClaim("thrown", thrown.token)
                raise MismatchError(
                    function, "the block's exception", str(outcome), claim
                ) from None
            raise
        except KeyboardInterrupt:
            raise
        except BaseException:
            # Hypothesis aborts a sequence with a BaseException, so leave the driver's scope.
            self._unwind({"type": "return", "value": None})
            raise
        self._conclude(function, self._exchange({"type": "return", "value": None})).result()
        self.observer.returned(function, args, None)

    def drop_unused(self) -> None:
        if unused := self._kept.difference(self._handles):
            self._kept -= unused
            answer = self._exchange({"type": "drop", "objects": sorted(unused)})
            self._conclude("drop", answer).result()

    def drop_all(self) -> None:
        self._handles.clear()
        self.drop_unused()

    def collect(self) -> int:
        """Collect garbage in the driver, and give the number of live handles."""
        self.require("collect")
        self.drop_unused()
        count = self._conclude("collect", self._exchange({"type": "collect"})).result()
        if type(count) is not int:
            raise MismatchError("collect", "a number of handles", show(count))
        return count

    def reset(self) -> None:
        """Drop every object and begin a new transcript, in a new process if the last is gone."""
        self._callbacks.clear()
        if self.process.running:
            self.drop_all()
        else:
            self._handles.clear()
            self._kept.clear()
            self.process = self._start()
        self.transcript = Transcript()
        self.warnings.clear()

    def close(self) -> None:
        self.process.kill()

    def _noting(self, key: str, method: Callable[..., Any]) -> Callable[..., Any]:
        return lambda instance, *args: method(instance, *self.observer.overriding(key, args))

    def _make(
        self, function: str, receiver: Handle | Overrides | None, args: Mapping[str, object]
    ) -> Outcome:
        outcome = self._conclude(function, self._begin(function, receiver, args))
        if outcome.type == "result":
            self.observer.returned(function, args, outcome.value)
        return outcome

    def _begin(
        self, function: str, receiver: Handle | Overrides | None, args: Mapping[str, object]
    ) -> Message:
        if function in self.absent:
            raise MissingCapabilityError(function)
        self.calls += 1
        args = self.observer.arguments(function, args)
        return self._exchange(
            {
                "type": "call",
                "function": function,
                "receiver": self._encode(receiver),
                "args": {name: self._encode(value) for name, value in args.items()},
            }
        )

    def _conclude(self, function: str, answer: Message) -> Outcome:
        while answer.get("type") == "invoke":
            answer = self._invoke(answer)
        match answer:
            case {"type": "result", "value": value}:
                return Outcome(function, "result", value=self._decode(value))
            case {"type": "error", "kind": str(kind), "message": str(message)}:
                return Outcome(function, "error", kind=kind, message=message)
            case {"type": "thrown", "token": int(token)}:
                return Outcome(function, "thrown", token=token)
            case {"type": "unrepresentable" | "fault" as type_, "message": str(message)}:
                return Outcome(function, type_, message=message)
        raise self.process.abandon(f"the driver answered {function} with {answer!r}")

    def _invoke(self, message: Message) -> Message:
        match message:
            case {"callback": int(number), "args": list(args)} if (
                0 < number <= len(self._callbacks)
            ):
                arguments = self._decode(args)
            case _:
                raise self.process.abandon(f"the driver sent an invalid invoke: {message!r}")
        try:
            value = self._callbacks[number - 1](*arguments)
        except HostError as thrown:
            return self._throw(thrown.token)
        except Exception:
            self._unwind({"type": "throw", "token": 0})
            raise
        return self._exchange({"type": "return", "value": self._encode(value)})

    def _throw(self, token: int) -> Message:
        return self._exchange({"type": "throw", "token": token})

    def _unwind(self, ending: Message) -> None:
        """Get the driver out of a block in which a check has failed."""
        if self.process.running:
            with self.transcript.aside():
                while self._exchange(ending).get("type") == "invoke":
                    pass

    def _exchange(self, message: Message) -> Message:
        exchange = Exchange(message)
        self.transcript.exchanges.append(exchange)
        answer = exchange.answer = self.process.exchange(message)
        if not isinstance(warnings := answer.get("warnings", []), list):
            raise self.process.abandon(f"the driver's warnings are not a list: {warnings!r}")
        self.warnings += map(str, warnings)
        return answer

    def _encode(self, value: object) -> Any:
        return encode(value, self._number_callback)

    def _number_callback(self, callback: Callable[..., Any]) -> int:
        self.require("callbacks")
        self._callbacks.append(callback)
        return len(self._callbacks)

    def _decode(self, wire: object) -> Any:
        try:
            return decode(wire, self._find_object)
        except ValueError as error:
            raise self.process.abandon(f"the driver sent a malformed value: {error}") from None

    def _find_object(self, number: int) -> Handle:
        self._kept.add(number)
        return self._handles.setdefault(number, Handle(number))
