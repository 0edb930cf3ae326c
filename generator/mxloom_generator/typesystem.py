"""The types that a spec can give to a value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum


class Primitive(StrEnum):
    BOOL = "bool"
    INT = "int"
    FLOAT = "float"
    STRING = "string"
    BYTES = "bytes"
    PATH = "path"
    AXIS = "axis"
    INDEX = "index"
    ARRAY = "array"
    ANY = "any"
    SCOPE = "scope"


@dataclass(frozen=True)
class OptionalOf:
    item: Type

    def __str__(self) -> str:
        return f"{self.item}?"


@dataclass(frozen=True)
class ListOf:
    item: Type
    takes_lone_item: bool = False
    per_axis: bool = False
    """One item for each axis, so a column-major target reverses it."""

    def __str__(self) -> str:
        if self == SHAPE:
            return "shape"
        word = "per_axis" if self.per_axis else "many" if self.takes_lone_item else "list"
        return f"{word}<{self.item}>"


@dataclass(frozen=True)
class MapOf:
    key: Type
    value: Type

    def __str__(self) -> str:
        return f"map<{self.key}, {self.value}>"


class Category(StrEnum):
    ENUM = "enum"
    UNION = "union"
    RECORD = "record"
    CALLBACK = "callback"
    OBJECT = "object"


@dataclass(frozen=True)
class Named:
    """A reference to a declaration, which the library's table of that category holds."""

    name: str
    category: Category

    def __str__(self) -> str:
        return self.name


Type = Primitive | OptionalOf | ListOf | MapOf | Named

SHAPE = ListOf(Primitive.INT, takes_lone_item=True, per_axis=True)


def container_in(type_: Type | None) -> ListOf | MapOf | None:
    """The list or map that a type is, optional or not. A shape is a value, like a number."""
    inner = type_.item if isinstance(type_, OptionalOf) else type_
    if isinstance(inner, MapOf) or (isinstance(inner, ListOf) and not inner.per_axis):
        return inner
    return None


def walk(type_: Type) -> Iterator[Type]:
    """Yield a type and every type written inside it, without following names."""
    yield type_
    match type_:
        case OptionalOf(item) | ListOf(item):
            yield from walk(item)
        case MapOf(key, value):
            yield from walk(key)
            yield from walk(value)
