"""Subtyping between two versions of a type."""

from __future__ import annotations

from mxloom_generator.model import Library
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

_WIDER = {Primitive.INT: Primitive.FLOAT, Primitive.STRING: Primitive.PATH}


def row_major(type_: Type) -> Type:
    """The type as a row-major language sees it, where axes and indices are plain integers."""
    match type_:
        case Primitive.AXIS | Primitive.INDEX:
            return Primitive.INT
        case OptionalOf(item):
            return OptionalOf(row_major(item))
        case ListOf(item, lone):
            return ListOf(row_major(item), lone)
        case MapOf(key, value):
            return MapOf(key, row_major(value))
        case TupleOf(items):
            return TupleOf(tuple(map(row_major, items)))
    return type_


def covers(library: Library, wide: Type, narrow: Type) -> bool:
    """Whether `wide` accepts every value of `narrow`. `library` declares `wide`."""
    if wide in (narrow, Primitive.ANY):
        return True
    match wide, narrow:
        case OptionalOf(item), OptionalOf(other):
            return covers(library, item, other)
        case OptionalOf(item), _:
            return covers(library, item, narrow)
        case ListOf(item, lone, per_axis), ListOf(other, was_lone, was_per_axis):
            return lone >= was_lone and per_axis == was_per_axis and covers(library, item, other)
        case ListOf(item, True, False), _:
            return covers(library, item, narrow)
        case MapOf(key, value), MapOf(other_key, other):
            return covers(library, key, other_key) and covers(library, value, other)
        case TupleOf(items), TupleOf(others) if len(items) == len(others):
            return all(covers(library, a, b) for a, b in zip(items, others, strict=True))
        case Primitive.ARRAY, ArrayOf():
            return True
        case Named(name, Category.UNION), _:
            return any(covers(library, each, narrow) for each in library.unions[name].alternatives)
        case Named(name, Category.OBJECT), Named(other_name, Category.OBJECT):
            return other_name in library.family(name)
    return isinstance(narrow, Primitive) and _WIDER.get(narrow) is wide
