"""Notes which goals the calls of one check reach."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance.coverage import goals
from mxloom_conformance.coverage.goals import library
from mxloom_conformance.protocol.session import Observer
from mxloom_conformance.protocol.values import Handle, Holding
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, OptionalOf, Primitive, Type

_DRY_RUN = "base.dry_run"
"""In this scope calls are only described, so they reach nothing."""
_PYTHON_TYPES: dict[Primitive, Any] = {
    Primitive.BOOL: bool,
    Primitive.FLOAT: float,
    Primitive.STRING: str,
    Primitive.PATH: str | Path,
    Primitive.BYTES: bytes,
    Primitive.ARRAY: np.ndarray,
    Primitive.ANY: object,
}


class Reach(Observer):
    def __init__(self) -> None:
        self.passed: set[tuple[str, str]] = set()
        """Each function and parameter that was given a value, whatever came of the call."""
        self.goals: set[str] = set()
        """The members, enum values and overloads of the calls that returned."""
        self._is_dry = False
        self._classes: dict[int, str] = {}
        """By number, since to keep a handle is to keep its object alive."""

    def arguments(self, key: str, args: Mapping[str, Any]) -> Mapping[str, Any]:
        self._is_dry |= key == _DRY_RUN
        if not self._is_dry:
            self.passed.update((key, name) for name in args)
        return args

    def overriding(self, key: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        named = self.arguments(key, dict(zip(goals.parameters_of(key), args, strict=False)))
        self.returned(key, named, None)
        return tuple(named.values())

    def returned(self, key: str, args: Mapping[str, Any], result: object) -> None:
        self._is_dry &= key != _DRY_RUN
        if self._is_dry:
            return
        self.goals.add(key)
        for name, type_ in _with_choices(key).items():
            if name in args:
                self.goals.update(self._choices(type_, args[name]))
        if isinstance(result, Handle) and (function := goals.functions().get(key)):
            self._classes.setdefault(result.number, str(function.returns).rstrip("?"))

    def _choices(self, type_: Type, value: Any) -> Iterator[str]:
        match type_:
            case OptionalOf(item) if value is not None:
                yield from self._choices(item, value)
            case ListOf(item):
                for each in value if isinstance(value, list | tuple) else [value]:
                    yield from self._choices(item, each)
            case MapOf(key, item) if isinstance(value, Mapping):
                for name, each in value.items():
                    yield from self._choices(key, name)
                    yield from self._choices(item, each)
            case Named(name, Category.ENUM):
                yield goals.enum_value(name, value)
            case Named(_, Category.RECORD) if isinstance(value, list | tuple):
                for field, each in zip(library().members_of(type_), value, strict=False):
                    yield from self._choices(field, each)
            case Named(name, Category.UNION):
                options = library().members_of(type_)
                if chosen := next((each for each in options if self._fits(each, value)), None):
                    yield goals.alternative(name, chosen)
                    yield from self._choices(chosen, value)

    def _fits(self, type_: Type, value: Any) -> bool:
        match type_:
            case OptionalOf(item):
                return value is None or self._fits(item, value)
            case ListOf(item) if isinstance(value, list | tuple):
                return all(self._fits(item, each) for each in value)
            case ListOf(item, takes_lone_item):
                return takes_lone_item and self._fits(item, value)
            case MapOf(_, item):
                return isinstance(value, Mapping) and self._fits(ListOf(item), [*value.values()])
            case Named(name, Category.OBJECT) if isinstance(value, Handle):
                # An object that came out of a list or a union is taken for an array.
                known = self._classes.get(value.number)
                return (known if known in library().objects else "NDArray") in library().family(
                    name
                )
            case Named(name, Category.ENUM):
                return isinstance(value, str) and value in library().enums[name].values
            case Named(_, Category.UNION):
                return any(self._fits(each, value) for each in library().members_of(type_))
            case Named(_, Category.RECORD):
                return isinstance(value, list | tuple)
            case Named(_, category):
                is_callback = callable(value) or isinstance(value, Holding)
                return category is Category.CALLBACK and is_callback
            case Primitive() if type_ in _PYTHON_TYPES:
                return isinstance(value, _PYTHON_TYPES[type_])
        return type(value) is int


@functools.cache
def _with_choices(key: str) -> Mapping[str, Type]:
    """The parameters in whose types there is an enum or a union."""
    return {
        name: param.type
        for name, param in goals.parameters_of(key).items()
        if any(
            n.category in (Category.ENUM, Category.UNION) for n in goals.named_within(param.type)
        )
    }
