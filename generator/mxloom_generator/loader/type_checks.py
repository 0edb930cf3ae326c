"""Rejects types that are well formed, but that the ABI does not support in that position."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator.model import Library, Param
from mxloom_generator.problems import Location, Problem
from mxloom_generator.typesystem import Category, MapOf, Named, OptionalOf, Primitive, Type, walk

_KEYS = (Primitive.INT, Primitive.STRING, Primitive.ANY)


def check_types(library: Library) -> Iterator[Problem]:
    places: dict[Type, list[Location]] = {}
    for type_, location in _uses(library):
        places.setdefault(type_, []).append(location)
    for type_, locations in places.items():
        for cause in filter(None, (_fault(library, part) for part in walk(type_))):
            yield from (Problem(location, cause) for location in locations)
    for function in library.all_functions():
        if function.returns and _is_callback(function.returns):
            cause = "the library cannot return a callback; return an object with a `call_operator`"
            yield Problem(function.location, cause)
    for category, table in (
        (Category.UNION, library.unions),
        (Category.RECORD, library.records),
        (Category.CALLBACK, library.callbacks),
    ):
        for name, declared in table.items():
            if (itself := Named(name, category)) in _reached(library, itself):
                cause = f"'{name}' contains itself; use an object or `any` for the inner value"
                yield Problem(declared.location, cause)
    for record in library.records.values():
        if not record.fields:
            yield Problem(record.location, f"'{record.name}' has no fields; give it one")


def _uses(library: Library) -> Iterator[tuple[Type, Location]]:
    params: list[Param] = [field for each in library.records.values() for field in each.fields]
    for function in library.all_functions():
        params += function.params
        if function.returns not in (None, Primitive.SCOPE):
            yield function.returns, function.location
    for callback in library.callbacks.values():
        params += callback.params
        if callback.returns:
            yield callback.returns, callback.location
    for union in library.unions.values():
        yield from ((alternative, union.location) for alternative in union.alternatives)
    yield from ((param.type, param.location) for param in params)


def _fault(library: Library, type_: Type) -> str | None:
    if type_ is Primitive.SCOPE:
        return "'scope' can only be a function's whole result; use an object here"
    if isinstance(type_, MapOf) and not _is_key(library, type_.key):
        return f"a map cannot have keys of type {type_.key}; use string, int or an enum"
    return None


def _is_key(library: Library, type_: Type) -> bool:
    match type_:
        case Named(name, Category.UNION):
            return all(each in _KEYS for each in library.unions[name].alternatives)
        case Named(_, category):
            return category is Category.ENUM
    return type_ in _KEYS


def _is_callback(type_: Type) -> bool:
    item = type_.item if isinstance(type_, OptionalOf) else type_
    return isinstance(item, Named) and item.category is Category.CALLBACK


def _reached(library: Library, start: Named) -> set[Type]:
    found: set[Type] = set()
    waiting = list(library.members_of(start))
    while waiting:
        for part in set(walk(waiting.pop())) - found:
            found.add(part)
            waiting += library.members_of(part)
    return found
