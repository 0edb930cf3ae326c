"""The example values of the spec and of `checks.py`, in the form that a step holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import hypothesis
import numpy as np
from hypothesis.strategies import SearchStrategy

from mxloom_conformance.libraries.checks import FILE_NAME, Checks, ChecksError
from mxloom_conformance.protocol.values import ELEMENT_TYPES
from mxloom_generator.model import Function, Library, Param
from mxloom_generator.typesystem import (
    ArrayOf,
    Category,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
)

_DRAWN = 60
_PLAIN: dict[Type, type] = {
    Primitive.BOOL: bool,
    Primitive.STRING: str,
    Primitive.BYTES: bytes,
    **dict.fromkeys((Primitive.INT, Primitive.AXIS, Primitive.INDEX), int),
}


class _MisfitError(Exception):
    pass


def settings(count: int, *phases: hypothesis.Phase) -> hypothesis.settings:
    return hypothesis.settings(
        max_examples=count,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(hypothesis.Phase.generate, *phases),
        print_blob=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )


def drawn(strategy: SearchStrategy[Any], seed: int) -> list[Any]:
    values = []

    @hypothesis.seed(seed)
    @settings(_DRAWN)
    @hypothesis.given(strategy)
    def collect(value: Any) -> None:
        values.append(value)

    collect()
    return values


class Samples:
    def __init__(self, library: Library, checks: Checks, spec: Path, seed: int) -> None:
        self._library, self._spec, self._seed = library, spec, seed
        self._drawn: dict[int, list[Any]] = {}
        self.values: dict[tuple[str, str], list[Any]] = {}
        """By a member's key or a record's name, and a parameter's name."""
        self.calls: dict[str, list[dict[str, Any]]] = {}
        holders = {record.name: record.fields for record in library.records.values()}
        holders |= {function.key: function.params for function in library.all_functions()}
        for key, params in holders.items():
            for param in params:
                own = self._expanded(checks.values.get((key, param.name), ()))
                self.values[key, param.name] = [
                    *(self._checked(param, each, param.location) for each in param.examples),
                    *(self._checked(param, each, spec / FILE_NAME) for each in own),
                ]
        for function in library.all_functions():
            calls = self._expanded(checks.calls.get(function.key, ()))
            self.calls[function.key] = [self._call(function, each) for each in calls]

    def _expanded(self, given: Iterable[Any]) -> list[Any]:
        values = []
        for each in given:
            if isinstance(each, SearchStrategy) and id(each) not in self._drawn:
                self._drawn[id(each)] = drawn(each, self._seed)
            values += self._drawn.get(id(each), [each])
        return values

    def _call(self, function: Function, arguments: Any) -> dict[str, Any]:
        file = self._spec / FILE_NAME
        if not isinstance(arguments, Mapping):
            raise ChecksError(f"{file}: an example call of {function.key} must be a dict")
        named = (param for param in function.params if param.name in arguments)
        return {param.name: self._checked(param, arguments[param.name], file) for param in named}

    def _checked(self, param: Param, value: Any, place: object) -> Any:
        try:
            return self.converted(param.type, value)
        except _MisfitError:
            cause = f"the example {value!r:.60} of '{param.name}' is not of type {param.type}"
            raise ChecksError(f"{place}: {cause}") from None

    def converted(self, type_: Type, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        match type_, value:
            case ((OptionalOf() | Primitive.ANY), None):
                return None
            case _, int() if not -(2**63) <= value < 2**63:
                pass
            case OptionalOf(item), _:
                return self.converted(item, value)
            case ListOf(item), list() | tuple():
                return [self.converted(item, each) for each in value]
            case ListOf(item, takes_lone_item=True), _:
                return [self.converted(item, value)]
            case MapOf(key, item), Mapping():
                return {self._key(key, k): self.converted(item, v) for k, v in value.items()}
            case TupleOf(types), list() | tuple() if len(types) == len(value):
                return tuple(map(self.converted, types, value))
            case ArrayOf(element, rank), _ if rank in (None, _array(value).ndim):
                return _array(value).astype(element)
            case Primitive.TIMESTAMP, datetime():
                return value.astimezone(UTC)
            case Primitive.TIMESTAMP, str():
                with suppress(ValueError):
                    return datetime.fromisoformat(value).astimezone(UTC)
            case Named(), _:
                return self._named(type_, value)
            case Primitive.FLOAT, int() | float():
                return float(value)
            case Primitive.BYTES, str():
                return value.encode()
            case Primitive.PATH, str() | Path():
                return (self._spec / value).resolve()
            case Primitive.ARRAY, _:
                return _array(value)
            case Primitive.ANY, list() | tuple():
                return self.converted(ListOf(type_), value)
            case Primitive.ANY, Mapping():
                return self.converted(MapOf(Primitive.STRING, type_), value)
            case Primitive.ANY, int() | float() | str() | bytes():
                return value
            case _ if type(value) is _PLAIN.get(type_):
                return value
        raise _MisfitError

    def _key(self, type_: Type, key: Any) -> Any:
        """The spec's YAML has only text for keys."""
        is_number = type_ is Primitive.INT and isinstance(key, str) and key.lstrip("-").isdigit()
        return self.converted(type_, int(key) if is_number else key)

    def _named(self, type_: Named, value: Any) -> Any:
        library, name = self._library, type_.name
        match type_.category, value:
            case Category.ENUM, str() if value in library.enums[name].values:
                return value
            case Category.UNION, _:
                choices = library.unions[name].alternatives
                for each in sorted(choices, key=lambda each: _PLAIN.get(each) is not type(value)):
                    try:
                        return self.converted(each, value)
                    except _MisfitError:
                        continue
            case Category.RECORD, Mapping() | list() | tuple():
                fields = library.records[name].fields
                names = [field.name for field in fields]
                given = (
                    value if isinstance(value, Mapping) else dict(zip(names, value, strict=False))
                )
                if len(given) == len(value) and set(given) <= set(names):
                    return tuple(
                        self.converted(f.type, given.get(f.name, f.default)) for f in fields
                    )
        raise _MisfitError


def _array(value: Any) -> Any:
    try:
        array = np.array(value)
    except ValueError:
        raise _MisfitError from None
    if array.dtype.name not in ELEMENT_TYPES:
        raise _MisfitError
    return array
