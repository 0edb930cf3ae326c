"""Nodes for the types that the spec declares."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator import model
from mxloom_generator.model import Library
from mxloom_generator.targets.haskell import naming, typemap
from mxloom_generator.targets.haskell.text import markup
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


@dataclass(frozen=True)
class Error:
    name: str
    doc: str
    kind: str
    kinds: str
    """Its own and its descendants', as a Haskell list."""


@dataclass(frozen=True)
class EnumValue:
    name: str
    label: str
    constructor: str


@dataclass(frozen=True)
class Enum:
    name: str
    doc: str
    values: list[EnumValue]
    labels: str


@dataclass(frozen=True)
class Class:
    name: str
    doc: str
    ancestors: list[str]


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    local: str
    encoded: str
    showable: bool


@dataclass(frozen=True)
class Record:
    name: str
    doc: str
    fields: list[Field]
    deriving: str
    decodable: bool


@dataclass(frozen=True)
class Callback:
    name: str
    doc: str
    type: str


@dataclass(frozen=True)
class Alternative:
    constructor: str
    type: str
    showable: bool = True
    encoded_as: str = ""


@dataclass(frozen=True)
class Conversion:
    """An instance by which a union takes a value that is not wrapped in its constructor."""

    context: str
    given: str
    equation: str


@dataclass(frozen=True)
class Union:
    name: str
    doc: str
    alternatives: list[Alternative]
    conversions: list[Conversion]
    deriving: str
    decodable: list[Alternative]
    """The runtime never sends a function."""


def errors(library: Library) -> list[Error]:
    kinds = {kind: [kind] for kind in library.errors}
    for error in reversed(list(library.errors.values())):
        if error.parent:
            kinds[error.parent] += kinds[error.kind]
    return [
        Error(error.name, markup(error.doc), kind, json.dumps(kinds[kind]))
        for kind, error in library.errors.items()
    ]


def error_fields(library: Library) -> list[tuple[model.ErrorKind, model.Param, str]]:
    """Each with the name of the function that reads it."""
    return [
        (error, field, naming.record_field(error.name, field.name))
        for error in library.errors.values()
        for field in error.fields
    ]


def enum(declared: model.Enum) -> Enum:
    values = [
        EnumValue(value, naming.label(value), naming.enum_constructor(declared.name, value))
        for value in declared.values
    ]
    labels = ", ".join(f"#{value.label}" for value in values)
    return Enum(declared.name, f"{markup(declared.doc)} Labels: @{labels}@.", values, labels)


def object_class(library: Library, declared: model.ObjectClass) -> Class:
    ancestors = [cls.name for cls in library.supertypes(declared.name)]
    doc = markup(declared.doc) + (f" It extends '{ancestors[0]}'." if ancestors else "")
    return Class(declared.name, doc, ancestors)


def heirs(library: Library) -> dict[str, list[str]]:
    """For each class, the lists of ids of those that extend or implement it directly."""
    found: dict[str, list[str]] = {name: [] for name in library.objects}
    for cls in library.objects.values():
        for parent in cls.bases:
            found[parent].append(f"idsOf{cls.name}")
    return found


def record(library: Library, declared: model.Record) -> Record:
    fields = [
        Field(
            naming.record_field(declared.name, field.name),
            typemap.spell(field.type),
            naming.local(field.name),
            f"encode @{typemap.encoded_as(field.type)} {naming.local(field.name)}",
            not typemap.is_function(field.type),
        )
        for field in declared.fields
    ]
    itself = Named(declared.name, Category.RECORD)
    decodable = not typemap.holds_callback(library, itself)
    return Record(
        declared.name, markup(declared.doc), fields, _deriving(library, itself), decodable
    )


def callback(declared: model.Callback) -> Callback:
    names = ", ".join(f"`{param.name}`" for param in declared.params)
    doc = f"{declared.doc} It is given {names}." if names else declared.doc
    type_ = typemap.action((param.type for param in declared.params), declared.returns)
    return Callback(declared.name, markup(doc), type_)


def union(library: Library, declared: model.Union) -> Union:
    itself = Named(declared.name, Category.UNION)
    # Of two alternatives that take the same form, such as lists, the later is the more general.
    conversions = {
        conversion.given: conversion
        for alternative in sorted(declared.alternatives, key=lambda t: not _is_array(t))
        for conversion in _conversions(library, alternative)
    }
    conversions.pop(typemap.spell(literal := _literal_alternative(declared)), None)
    bare = _convert(f"a ~ {typemap.atom(literal)}", "a", literal)
    return Union(
        declared.name,
        markup(declared.doc),
        [
            Alternative(
                constructor(declared, t),
                typemap.atom(t),
                not typemap.is_function(t),
                typemap.encoded_as(t),
            )
            for t in declared.alternatives
        ],
        [bare, *conversions.values()],
        _deriving(library, itself),
        [
            Alternative(constructor(declared, t), typemap.atom(t))
            for t in declared.alternatives
            if not typemap.holds_callback(library, t)
        ],
    )


def constructor(declared: model.Union, alternative: Type) -> str:
    return declared.name + _title(alternative)


def _title(type_: Type) -> str:
    match type_:
        case OptionalOf(item):
            return _title(item)
        case ListOf(item):
            return f"{_title(item)}List"
        case MapOf(_, value):
            return f"{_title(value)}Map"
        case TupleOf(items):
            return "And".join(map(_title, items))
        case ArrayOf():
            return "Array"
    return typemap.spell(type_)


def _literal_alternative(declared: model.Union) -> Type:
    """The alternative for a value whose type is still open, such as a literal or a label."""
    preferred = ("Double", "Int", "String")

    def rank(type_: Type) -> int:
        if (spelled := typemap.spell(type_)) in preferred:
            return preferred.index(spelled)
        is_enum = isinstance(type_, Named) and type_.category is Category.ENUM
        return len(preferred) + (not is_enum)

    return min(declared.alternatives, key=rank)


def _convert(context: str, given: str, alternative: Type) -> Conversion:
    equation = f"encode = encode @{typemap.atom(alternative, expected=True)}"
    return Conversion(f"{context} => " if context else "", given, equation)


def _conversions(library: Library, alternative: Type) -> Iterator[Conversion]:
    def delegated(given: str) -> Conversion:
        expected = typemap.atom(alternative, expected=True)
        return _convert(f"Accepts {expected} {given}", given, alternative)

    match alternative:
        case Named(name, Category.OBJECT):
            yield from (_convert("", cls, alternative) for cls in library.family(name))
        case Named(name, Category.CALLBACK):
            given = "(a -> b)" if library.callbacks[name].params else "(IO a)"
            yield _convert(f"{given} ~ {name}", given, alternative)
        case Named(name, Category.RECORD) if len(fields := library.records[name].fields) == 2:
            yield _convert("", name, alternative)
            first, second = (typemap.atom(field.type) for field in fields)
            equation = f"encode (a, b) = TupleValue [encode @{first} a, encode @{second} b]"
            yield Conversion(f"(Accepts {first} a, Accepts {second} b) => ", "(a, b)", equation)
        case ListOf():
            yield delegated("[a]")
        case MapOf():
            yield delegated("[(k, v)]")
            yield delegated("(Map k v)")
        case TupleOf(items):
            yield delegated(f"({', '.join('abcdefg'[: len(items)])})")
        case ArrayOf():
            yield from (
                _convert("", t, alternative) for t in ("HostArray", typemap.atom(alternative))
            )
            yield _convert("Nested a", "[a]", alternative)
        case Primitive.ARRAY:
            yield _convert("", "HostArray", alternative)
            yield _convert("Nested a", "[a]", alternative)
        case Primitive.FLOAT:
            yield from (_convert("", given, alternative) for given in ("Double", "Float"))
        case _:
            yield _convert("", typemap.atom(alternative), alternative)


def _deriving(library: Library, type_: Type) -> str:
    """Empty for a type with a function among its own members, whose `Show` is written out."""
    if any(map(typemap.is_function, library.members_of(type_))):
        return ""
    held = typemap.parts(library, type_)
    if typemap.holds_callback(library, type_) or Primitive.ANY in held:
        return "Show"
    return "Eq, Show" if any(map(_is_array, held)) else "Eq, Ord, Show"


def _is_array(type_: Type) -> bool:
    return type_ is Primitive.ARRAY or isinstance(type_, ArrayOf)
