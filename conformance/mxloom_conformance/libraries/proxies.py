"""Lets a user's rule call any driver as if it were a Python package."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from mxloom_conformance.libraries.checks import CallError
from mxloom_conformance.libraries.forms import in_form
from mxloom_conformance.libraries.samples import Samples
from mxloom_conformance.libraries.sequences import leaves, mapped
from mxloom_conformance.libraries.workplace import Workplace
from mxloom_conformance.protocol.session import Outcome
from mxloom_conformance.protocol.values import Handle
from mxloom_generator.model import Function, Library, Role
from mxloom_generator.problems import suggestion
from mxloom_generator.typesystem import (
    Category,
    ContextOf,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
)


class Caller:
    def __init__(self, library: Library, samples: Samples, place: Workplace) -> None:
        self.library, self._samples, self._place = library, samples, place

    def call(
        self, function: Function, receiver: Handle | None, /, *given: Any, **named: Any
    ) -> Any:
        params = {param.name: param for param in function.params}
        if len(given) > len(params) or not named.keys() <= params.keys():
            raise TypeError(f"{function.key} takes these arguments: {', '.join(params)}")
        values = dict(zip(params, given, strict=False)) | named
        args = {name: self._argument(params[name].type, value) for name, value in values.items()}
        if function.returns is Primitive.SCOPE or isinstance(function.returns, ContextOf):
            return self._block(function, receiver, args)
        outcome = self._place.session.attempt(function.key, receiver, **args)
        value = in_form(self.library, function.returns, _value_of(outcome))
        return self._result(function.returns, value)

    @contextmanager
    def _block(
        self, function: Function, receiver: Handle | None, args: dict[str, Any]
    ) -> Iterator[Any]:
        session = self._place.session
        given = _value_of(session.enter(function.key, receiver, args))
        try:
            yield self._result(
                getattr(function.returns, "item", None),
                in_form(self.library, function.returns, given),
            )
        finally:
            _value_of(session.leave(function.key))

    def _argument(self, type_: Type, value: Any) -> Any:
        if not any(isinstance(each, Instance) or callable(each) for each in leaves(value)):
            value = self._samples.converted(type_, value)

        def live(leaf: Any) -> Any:
            if isinstance(leaf, Path):
                return self._place.provide(leaf)
            return vars(leaf)["_handle"] if isinstance(leaf, Instance) else leaf

        return mapped(value, live)

    def _result(self, type_: Type | None, value: Any) -> Any:
        match type_, value:
            case OptionalOf(item), _:
                return self._result(item, value)
            case Named(name, Category.OBJECT), Handle():
                return Instance(self, value, name)
            case Named(name, Category.RECORD), list():
                fields = self.library.records[name].fields
                record = namedtuple(name, [each.name for each in fields], rename=True)  # type: ignore[misc]
                return record(*map(self._result, (each.type for each in fields), value))
            case TupleOf(types), list():
                return tuple(map(self._result, types, value))
            case _, list():
                inner = type_.item if isinstance(type_, ListOf | IteratorOf) else None
                return [self._result(inner, each) for each in value]
            case _, dict():
                inner = type_.value if isinstance(type_, MapOf) else None
                return {key: self._result(inner, each) for key, each in value.items()}
            case _, Handle():
                return Instance(self, value, None)
            case Primitive.BOOL, int():
                return bool(value)
        return value


def _value_of(outcome: Outcome) -> Any:
    if outcome.type == "error":
        raise CallError(outcome.kind, outcome.message)
    return outcome.result()


class Api:
    """A namespace, or a class: calling that one constructs, and its attributes are static."""

    def __init__(self, caller: Caller, prefix: str = "") -> None:
        self._caller, self._prefix = caller, prefix

    def __call__(self, *given: Any, **named: Any) -> Any:
        return self.new(*given, **named)

    def __getattr__(self, name: str) -> Any:
        library, key = self._caller.library, self._prefix + name
        functions = {each.key: each for each in library.all_functions()}
        if key in functions and functions[key].constant:
            return self._caller.call(functions[key], None)
        if key in functions:
            return partial(self._caller.call, functions[key], None)
        if key in library.namespaces or name in library.objects:
            return Api(self._caller, f"{key if key in library.namespaces else name}.")
        raise AttributeError(
            f"the spec has no '{key}'{suggestion(key, [*functions, *library.objects])}"
        )


class Instance:
    _caller: Caller
    _handle: Handle
    _class: str | None

    def __init__(self, caller: Caller, handle: Handle, cls: str | None) -> None:
        vars(self).update(_caller=caller, _handle=handle, _class=cls)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instance) and self._handle == other._handle

    def __hash__(self) -> int:
        return hash(self._handle)

    def __getattr__(self, name: str) -> Any:
        function = self._member(name, lambda role: role in (Role.METHOD, Role.GETTER))
        bound = partial(self._caller.call, function, self._handle)
        return bound() if function.role is Role.GETTER else bound

    def __setattr__(self, name: str, value: Any) -> None:
        self._caller.call(self._member(name, lambda role: role is Role.SETTER), self._handle, value)

    def _member(self, name: str, is_wanted: Callable[[Role], bool]) -> Function:
        """A result's type may name only an ancestor of its class."""
        library, cls = self._caller.library, self._class
        classes: Iterable[str] = library.objects
        if cls:
            classes = [cls, *(each.name for each in library.supertypes(cls)), *library.family(cls)]
        members = [f for c in classes for f in library.objects[c].functions() if is_wanted(f.role)]
        if found := next((each for each in members if each.name == name), None):
            return found
        hint = suggestion(name, (each.name for each in members))
        raise AttributeError(f"{cls or 'the object'} has no '{name}'{hint}")
