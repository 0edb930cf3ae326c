"""Maps the spec's types to Haskell's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mxloom_generator.model import Library
from mxloom_generator.typesystem import (
    SHAPE,
    ArrayOf,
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
    walk,
)

_PRIMITIVES = {
    Primitive.BOOL: "Bool",
    Primitive.INT: "Int",
    Primitive.FLOAT: "Double",
    Primitive.STRING: "String",
    Primitive.BYTES: "ByteString",
    Primitive.PATH: "FilePath",
    Primitive.AXIS: "Int",
    Primitive.INDEX: "Int",
    Primitive.TIMESTAMP: "UTCTime",
    Primitive.ARRAY: "HostArray",
    Primitive.ANY: "AnyValue",
}
_ELEMENTS = {
    "float32": "Float",
    "float64": "Double",
    "float16": "Half",
    "bool": "Bool",
    "uint8": "Word8",
    "int8": "Int8",
    "int32": "Int32",
    "int64": "Int64",
}


def spell(type_: Type | None, *, expected: bool = False) -> str:
    """The type of a value; with `expected`, that of a parameter, which may take a lone item."""
    match type_:
        case None:
            return "()"
        case OptionalOf(item):
            return f"Maybe {atom(item, expected=expected)}"
        case ListOf(TupleOf((first, second))) if expected:
            return f"Pairs {atom(first, expected=True)} {atom(second, expected=True)}"
        case ListOf(item, takes_lone_item):
            if type_ == SHAPE:
                return "Shape"
            if expected and takes_lone_item and not type_.per_axis:
                return f"Many {atom(item, expected=True)}"
            return f"[{spell(item, expected=expected)}]"
        case MapOf(key, value):
            return f"[({spell(key)}, {spell(value, expected=expected)})]"
        case TupleOf(items):
            return f"({', '.join(spell(each, expected=expected) for each in items)})"
        case ArrayOf(element):
            return f"ArrayOf {_ELEMENTS[element]}"
        case IteratorOf(item):
            return f"Iterator {atom(item)}"
        case ContextOf(given):
            return f"Managed {atom(given)}"
        case Named(name):
            return name
        case _:
            return _PRIMITIVES[type_]


def atom(type_: Type | None, *, expected: bool = False) -> str:
    """The type, in parentheses if it needs them as a type argument."""
    spelled = spell(type_, expected=expected)
    return f"({spelled})" if " " in spelled and spelled[0] not in "([" else spelled


def encoded_as(type_: Type) -> str:
    """The type argument of `encode`, for a value of exactly this type."""
    return atom(type_, expected=holds_pairs(type_))


def holds_pairs(type_: Type) -> bool:
    """Whether it has a list of pairs, which in Haskell has the type of a map."""
    items = (part.item for part in walk(type_) if isinstance(part, ListOf))
    return any(isinstance(item, TupleOf) and len(item.items) == 2 for item in items)


def action(params: Iterable[Type], returns: Type | None) -> str:
    return " -> ".join([*map(spell, params), f"IO {atom(returns)}"])


def is_flexible(library: Library, type_: Type) -> bool:
    """Whether a parameter of this type takes values of more than one Haskell type."""

    def flexible(part: Type) -> bool:
        match part:
            case Named(name, Category.OBJECT):
                return len(library.family(name)) > 1
            case ListOf(_, takes_lone_item, per_axis):
                return takes_lone_item and not per_axis
        union = isinstance(part, Named) and part.category is Category.UNION
        return union or isinstance(part, ArrayOf) or part in (Primitive.ANY, Primitive.ARRAY)

    return any(map(flexible, walk(type_)))


def parts(library: Library, type_: Type) -> set[Type]:
    """Every type that a value of this type can hold."""
    found: set[Type] = set()
    waiting = [type_]
    while waiting:
        for part in set(walk(waiting.pop())) - found:
            found.add(part)
            waiting += _members(library, part)
    return found


def holds_callback(library: Library, type_: Type) -> bool:
    held = parts(library, type_)
    return any(isinstance(part, Named) and part.category is Category.CALLBACK for part in held)


def _members(library: Library, type_: Type) -> Iterator[Type]:
    match type_:
        case Named(name, Category.UNION):
            yield from library.unions[name].alternatives
        case Named(name, Category.RECORD):
            yield from (field.type for field in library.records[name].fields)


def is_function(type_: Type) -> bool:
    """Whether it is a callback or a container of them, and so has no `Show` instance."""
    return any(isinstance(t, Named) and t.category is Category.CALLBACK for t in walk(type_))
