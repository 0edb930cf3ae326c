"""Turns the suite's values into what the library takes."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_conformance.libraries.oracle.classes import Classes
from mxloom_conformance.libraries.oracle.invoking import invoke
from mxloom_conformance.libraries.oracle.results import Held, MisfitError, Results
from mxloom_generator.model import Callback, Library, Param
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

_KINDS: dict[Type, tuple[type, ...]] = {
    Primitive.BOOL: (bool,),
    **dict.fromkeys((Primitive.INT, Primitive.AXIS, Primitive.INDEX), (int,)),
    Primitive.FLOAT: (float,),
    **dict.fromkeys((Primitive.STRING, Primitive.PATH), (str,)),
    Primitive.BYTES: (bytes,),
    Primitive.ARRAY: (np.ndarray,),
}


@dataclass(frozen=True)
class HostFunction:
    call: Callable[[list[Any]], Any]


class Arguments:
    """With `direct`, enums and records become the wrapped package's own."""

    def __init__(self, library: Library, classes: Classes, results: Results, direct: bool) -> None:
        self._library, self._classes, self._results = library, classes, results
        self._direct = direct

    def of(self, params: Sequence[Param], given: Mapping[str, Any]) -> dict[str, Any]:
        values = {}
        for param in params:
            default: Any = {} if param.keywords else param.default
            value = self.value(param.type, given.get(param.name, default))
            if self._direct and param.passed_as and value is not None:
                value = pkgutil.resolve_name(param.passed_as)(value)
            values[param.name] = value
        return values

    def value(self, type_: Type, value: Any) -> Any:
        match type_, value:
            case _, None:
                return None
            case _, Held(instance) if not isinstance(type_, ListOf | OptionalOf):
                return instance
            case OptionalOf(item), _:
                return self.value(item, value)
            case ListOf(item, per_axis=per_axis), _:
                given = value if isinstance(value, list | tuple) else [value]
                items = [self.value(item, each) for each in given]
                return tuple(items) if per_axis else items
            case TupleOf(types), _:
                return tuple(map(self.value, types, value))
            case ArrayOf(element), _:
                return np.array(value, element)
            case MapOf(key, item), _:
                return {self.value(key, k): self.value(item, v) for k, v in dict(value).items()}
            case Named(), _:
                return self._named(type_, value)
            case Primitive.FLOAT, _:
                return float(value)
            case Primitive.ARRAY, _:
                return np.array(value).astype(np.array(value).dtype.name)
            case Primitive.ANY, list() | tuple():
                return [self.value(type_, each) for each in value]
            case Primitive.ANY, dict():
                return {key: self.value(type_, each) for key, each in value.items()}
        return value

    def _named(self, type_: Named, value: Any) -> Any:
        library = self._library
        match type_.category:
            case Category.ENUM if self._direct and (path := library.enums[type_.name].runtime):
                return getattr(self._classes.find(path), value)
            case Category.UNION:
                choices = library.unions[type_.name].alternatives
                fitting = (each for each in choices if self._fits(each, value))
                return self.value(next(fitting, Primitive.FLOAT), value)
            case Category.RECORD:
                record = library.records[type_.name]
                names = [field.name for field in record.fields]
                fields = self.of(record.fields, dict(zip(names, value, strict=False)))
                if not (self._direct and record.runtime):
                    return tuple(fields.values())
                cls = self._classes.find(record.runtime)
                return invoke(cls, record.fields, fields, by_name_only=True)
            case Category.CALLBACK:
                return self.function(library.callbacks[type_.name], value)
        return value

    def function(self, callback: Callback, host: HostFunction) -> Callable[..., Any]:
        def call(*positional: Any, **named: Any) -> Any:
            params = callback.params
            later = params[len(positional) :]
            names = [p.runtime or p.name for p in later]
            lacks_any = any(
                p.required and n not in named for p, n in zip(later, names, strict=True)
            )
            if lacks_any or len(positional) > len(params) or named.keys() - names:
                count = len(positional) + len(named)
                raise MisfitError(f"the package gives {count} arguments to {callback.name}")
            rest = (named.get(name, p.default) for p, name in zip(later, names, strict=True))
            pairs = zip(params, [*positional, *rest], strict=True)
            result = host.call([self._results.value(p.type, value) for p, value in pairs])
            return self.value(callback.returns, result) if callback.returns else None

        return call

    def _fits(self, type_: Type, value: Any) -> bool:
        library = self._library
        match type_, value:
            case OptionalOf(item), _:
                return value is None or self._fits(item, value)
            case ListOf(item), list() | tuple():
                return all(self._fits(item, each) for each in value)
            case TupleOf(types), list() | tuple():
                return len(types) == len(value) and all(map(self._fits, types, value))
            case ArrayOf(_, rank), np.ndarray():
                return rank in (None, value.ndim)
            case MapOf(key, item), dict():
                return all(self._fits(key, k) and self._fits(item, v) for k, v in value.items())
            case Named(name, Category.ENUM), str():
                return value in library.enums[name].values
            case Named(name, Category.UNION), _:
                return any(self._fits(each, value) for each in library.unions[name].alternatives)
            case Named(name, Category.RECORD), list() | tuple():
                types = library.members_of(type_)
                return len(types) == len(value) and all(map(self._fits, types, value))
            case (Named(_, Category.OBJECT), Held()) | (
                Named(_, Category.CALLBACK),
                HostFunction(),
            ):
                return True
        return type_ is Primitive.ANY or type(value) in _KINDS.get(type_, ())
