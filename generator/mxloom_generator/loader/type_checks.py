"""Rejects types that are well formed, but that the ABI does not support in that position."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from mxloom_generator.model import Function, Library, Role
from mxloom_generator.problems import Location, Problem
from mxloom_generator.typesystem import (
    Category,
    ContextOf,
    IteratorOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
    walk,
)

_KEYS = (Primitive.INT, Primitive.STRING, Primitive.ANY)


def check_types(library: Library) -> Iterator[Problem]:
    results = {(each.returns, each.location) for each in library.all_functions()}
    places: dict[Type, list[Location]] = {}
    for type_, location in library.written_types():
        is_result = _is_only_a_result(type_) and (type_, location) in results
        for inner in list(walk(type_))[1:2] if is_result else [type_]:
            places.setdefault(inner, []).append(location)
    for type_, locations in places.items():
        for cause in filter(None, (_fault(library, part) for part in walk(type_))):
            yield from (Problem(location, cause) for location in locations)
    for function in library.all_functions():
        if fault := _result_fault(library, function):
            yield Problem(function.location, fault)
    yield from _recursion(library)
    for record in library.records.values():
        if not record.fields:
            yield Problem(record.location, f"'{record.name}' has no fields; give it one")
    for union in library.unions.values():
        if any(Primitive.TIMESTAMP in walk(each) for each in union.alternatives):
            cause = "a union cannot tell a timestamp from other values; use a record of optionals"
            yield Problem(union.location, cause)
    for field in {field for error in library.errors.values() for field in error.fields}:
        if not _is_data(library, field.type):
            yield Problem(field.location, "an error's field can hold only data; change its type")


def _is_only_a_result(type_: Type | None) -> bool:
    return type_ is Primitive.SCOPE or isinstance(type_, IteratorOf | ContextOf)


def _is_data(library: Library, type_: Type) -> bool:
    held = library.reached(type_)
    categories = {each.category for each in held if isinstance(each, Named)}
    return Primitive.ANY not in held and not categories & {Category.OBJECT, Category.CALLBACK}


def _result_fault(library: Library, function: Function) -> str | None:
    returns = function.returns
    is_lazy = isinstance(returns, IteratorOf | ContextOf)
    given = returns.item if isinstance(returns, IteratorOf | ContextOf) else returns
    if given and _is_callback(given):
        return "the library cannot return a callback; return an object with a `call_operator`"
    if function.constant and returns and not _is_data(library, returns):
        return "a constant can hold only data; declare a function instead"
    if function.constant and _is_only_a_result(returns):
        return f"a constant cannot be of type {returns}; declare a function instead"
    if is_lazy and (function.overridable or function.role is Role.GETTER):
        return f"a property or an overridable method cannot give {returns}; use a plain method"
    if (function.iterates or function.enters) and (function.params or not function.has_receiver):
        return f"`{function.runtime}` is a method without parameters; declare it so"
    return None


def _recursion(library: Library) -> Iterator[Problem]:
    """Only a record gives a name to each level of a recursive type in every language."""
    for category, table in (
        (Category.UNION, library.unions),
        (Category.CALLBACK, library.callbacks),
    ):
        for name, declared in table.items():
            if _reaches_itself(library, Named(name, category), _outside_records):
                cause = f"'{name}' contains itself; put the inner value in a record"
                yield Problem(declared.location, cause)
    for name, record in library.records.items():
        if _reaches_itself(library, Named(name, Category.RECORD), _always_present):
            cause = f"every '{name}' would contain another; make that field optional, or a list"
            yield Problem(record.location, cause)


def _outside_records(type_: Type) -> Iterator[Named]:
    named = (part for part in walk(type_) if isinstance(part, Named))
    return (each for each in named if each.category is not Category.RECORD)


def _always_present(type_: Type) -> Iterator[Named]:
    if isinstance(type_, TupleOf):
        yield from (named for item in type_.items for named in _always_present(item))
    elif isinstance(type_, Named) and type_.category is Category.RECORD:
        yield type_


def _reaches_itself(
    library: Library, start: Named, followed: Callable[[Type], Iterator[Named]]
) -> bool:
    found: set[Named] = set()
    waiting = [start]
    while waiting:
        inner = {each for type_ in library.members_of(waiting.pop()) for each in followed(type_)}
        waiting += inner - found
        found |= inner
    return start in found


def _fault(library: Library, type_: Type) -> str | None:
    if type_ is Primitive.SCOPE:
        return "'scope' can only be a function's whole result; use an object here"
    if _is_only_a_result(type_):
        return f"{type_} can only be a function's whole result; use a list or an object here"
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
