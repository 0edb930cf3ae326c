"""Sequences of calls that can be played on any driver, and what is observed there."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from mxloom_conformance.libraries.forms import each_in_form, in_form
from mxloom_conformance.libraries.workplace import Workplace
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import HostError, Outcome
from mxloom_conformance.protocol.values import Handle, Overrides
from mxloom_generator.typesystem import Type

_MOST_CALLBACKS = 60
_TOKEN = 7


@dataclass(frozen=True)
class Ref:
    """One of the objects that an earlier step gave."""

    step: int
    position: int = 0


@dataclass(frozen=True)
class Scripted:
    """A callback that returns these values in turn, or that throws if there are none."""

    results: tuple[Any, ...]
    params: tuple[Type | None, ...]


@dataclass(frozen=True)
class Step:
    id: int
    key: str
    receiver: Ref | None = None
    args: Mapping[str, Any] = field(default_factory=dict)
    overrides: Mapping[str, Scripted] = field(default_factory=dict)
    is_scope: bool = False
    """The steps that follow run inside its block."""
    ending: Literal["return", "throw"] | None = None
    """It is no call, but ends the innermost block, which `key` opened."""
    refusal: str | None = None
    """For a call that breaks the spec on purpose, the kind of error that it must get."""
    subject: str = ""
    """The receiver's class."""

    def refs(self) -> list[Ref]:
        values = [self.receiver, dict(self.args), dict(self.overrides)]
        return [each for each in leaves(values) if isinstance(each, Ref)]


@dataclass(frozen=True)
class Object:
    """An object in a result. They are numbered as they appear, so that drivers can be compared."""

    number: int

    def __str__(self) -> str:
        return f"object {self.number}"


@dataclass(frozen=True)
class Observation:
    type: str
    """That of the driver's answer, or `lost` if the driver crashed or hung."""
    value: Any = None
    """The result, or an error's fields."""
    kind: str = ""
    message: str = ""
    callbacks: tuple[Any, ...] = ()
    """The arguments of each callback that ran."""
    threw: bool = False
    """Whether one of them threw."""
    stderr: str = ""
    has_bytes: bool = True
    """Perl has only strings."""

    def objects(self) -> list[Object]:
        return [each for each in leaves(self.value) if isinstance(each, Object)]


class UnplayableError(Exception):
    """A step refers to an object that no earlier step gave."""


def leaves(value: Any) -> Iterator[Any]:
    match value:
        case list() | tuple():
            for item in value:
                yield from leaves(item)
        case dict():
            yield from leaves(list(value.values()))
        case Scripted(results):
            yield from leaves(results)
        case _:
            yield value


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """The value with each leaf changed."""
    match value:
        case list() | tuple():
            return type(value)(mapped(item, change) for item in value)
        case dict():
            # In the order in which Perl passes a hash.
            return {key: mapped(value[key], change) for key in sorted(value, key=str)}
        case Scripted(results):
            return change(replace(value, results=mapped(results, change)))
    return change(value)


class Player:
    """Plays one sequence, a step at a time."""

    def __init__(self, place: Workplace) -> None:
        self.place = place
        self.handles: dict[Ref, Handle] = {}
        self._numbers: dict[Handle, Object] = {}
        self._callbacks: list[Any] = []
        self._threw = False
        self.blocks: list[str] = []
        """The keys of the calls whose blocks are open."""
        place.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(DriverError):
            while self.blocks and self.place.session.process.running:
                self.place.session.leave(self.blocks.pop())

    def play(self, step: Step) -> Observation:
        self._callbacks, self._threw = [], False
        try:
            outcome = self._call(step)
            value = self._value_of(step, outcome)
        except DriverError as error:
            return Observation("lost", message=str(error), stderr=error.stderr)
        given = (each for each in leaves(value) if isinstance(each, Handle))
        self.handles.update((Ref(step.id, at), handle) for at, handle in enumerate(given))
        return Observation(
            outcome.type,
            self._numbered(value),
            outcome.kind,
            outcome.message,
            tuple(self._callbacks),
            self._threw,
            has_bytes=self.place.session.process.language != "perl",
        )

    def _value_of(self, step: Step, outcome: Outcome) -> Any:
        library = self.place.library
        if outcome.type == "error":
            fields = library.errors[outcome.kind].fields if outcome.kind in library.errors else ()
            given = self.place.session.error_fields()
            return each_in_form(library, [each.type for each in fields], given)
        return in_form(library, self.place.functions[step.key].returns, outcome.value)

    def _call(self, step: Step) -> Outcome:
        session = self.place.session
        receiver, overrides = mapped((step.receiver, dict(step.overrides)), self._live)
        args = {name: mapped(value, self._live) for name, value in step.args.items()}
        if step.ending:
            if self.blocks[-1:] != [step.key]:
                raise UnplayableError
            self._threw = step.ending == "throw"
            return session.leave(self.blocks.pop(), _TOKEN if self._threw else None)
        if step.is_scope:
            outcome = session.enter(step.key, receiver, args)
            self.blocks += [step.key] * (outcome.type == "result")
            return outcome
        if overrides:
            return session.attempt(step.key, Overrides(overrides), **args)  # type: ignore[arg-type]
        return session.attempt(step.key, receiver, **args)

    def _live(self, value: Any) -> Any:
        match value:
            case Ref():
                if value not in self.handles:
                    raise UnplayableError
                return self.handles[value]
            case Scripted():
                return self._callback(value)
            case Path():
                return self.place.provide(value)
        return value

    def _callback(self, script: Scripted) -> Callable[..., Any]:
        answers = itertools.cycle(script.results)

        def callback(*arguments: Any) -> Any:
            given = each_in_form(self.place.library, script.params, arguments)
            self._callbacks.append(self._numbered(given))
            if len(self._callbacks) > 2 * _MOST_CALLBACKS:
                raise self.place.session.process.abandon("a callback is called without end")
            if not script.results or len(self._callbacks) > _MOST_CALLBACKS:
                self._threw = True
                raise HostError(_TOKEN)
            return next(answers)

        return callback

    def _numbered(self, value: Any) -> Any:
        def number(leaf: Any) -> Any:
            if not isinstance(leaf, Handle):
                return leaf
            return self._numbers.setdefault(leaf, Object(len(self._numbers) + 1))

        return mapped(value, number)


@dataclass(frozen=True)
class Run:
    """What a sequence did on one driver. It ends early if the driver is lost."""

    observations: Sequence[Observation]
    files: Mapping[str, str]


def run(place: Workplace, steps: Sequence[Step], is_oracle: bool = False) -> Run:
    observations = []
    with Player(place) as player, contextlib.suppress(UnplayableError):
        for step in steps:
            if is_oracle and step.refusal:
                observations.append(Observation("error", kind=step.refusal))
                continue
            observations.append(player.play(step))
            if observations[-1].type == "lost":
                break
    return Run(observations, place.files())
