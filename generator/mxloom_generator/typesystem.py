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
    TIMESTAMP = "timestamp"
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


@dataclass(frozen=True)
class TupleOf:
    items: tuple[Type, ...]

    def __str__(self) -> str:
        return f"tuple<{', '.join(map(str, self.items))}>"


ELEMENT_TYPES = ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool")


@dataclass(frozen=True)
class ArrayOf:
    """An `array` whose element type is fixed, and perhaps its number of axes."""

    element: str
    rank: int | None = None

    def __str__(self) -> str:
        return f"array<{self.element}{f', {self.rank}' if self.rank else ''}>"


@dataclass(frozen=True)
class IteratorOf:
    item: Type

    def __str__(self) -> str:
        return f"iterator<{self.item}>"


@dataclass(frozen=True)
class ContextOf:
    """A context manager, with the type of the value that it gives to its block."""

    item: Type | None = None

    def __str__(self) -> str:
        return f"context<{self.item}>" if self.item else "context"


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


Type = Primitive | OptionalOf | ListOf | MapOf | TupleOf | ArrayOf | IteratorOf | ContextOf | Named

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
        case OptionalOf(item) | ListOf(item) | IteratorOf(item):
            yield from walk(item)
        case ContextOf(given) if given:
            yield from walk(given)
        case TupleOf(items):
            for each in items:
                yield from walk(each)
        case MapOf(key, value):
            yield from walk(key)
            yield from walk(value)
