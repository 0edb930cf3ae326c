"""Turns what the library returns into the suite's values, or finds that it is not of its type."""

from __future__ import annotations

import enum
import numbers
import os
import reprlib
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any

import numpy as np

from mxloom_conformance.libraries.oracle.classes import Classes
from mxloom_conformance.protocol.values import ELEMENT_TYPES
from mxloom_generator.model import Library, Record
from mxloom_generator.typesystem import (
    ArrayOf,
    Category,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
)

_MOST_ITEMS = 20_000
_ITEMS_OF_AN_ITERATOR = 64
"""As many as a driver takes."""
_INTEGERS = (Primitive.INT, Primitive.AXIS, Primitive.INDEX)
_WIDER = {"int16": "int32", "uint16": "int32", "uint32": "int64", "uint64": "int64"}


@dataclass(frozen=True, eq=False)
class Held:
    """An object that is passed by its number."""

    instance: object


class MisfitError(BaseException):
    """Not an `Exception`, so that the library does not handle one that a callback raises."""


def _misfit(type_: Type, value: object) -> MisfitError:
    return MisfitError(f"{reprlib.repr(value)} ({type(value).__name__}) is not of type {type_}")


class UnusableError(BaseException):
    """The result is too large to compare, or the protocol has no form for it."""


class Results:
    def __init__(self, library: Library, classes: Classes) -> None:
        self._library, self._classes = library, classes

    def value(self, type_: Type, value: Any) -> Any:
        match type_:
            case OptionalOf(item):
                return None if value is None else self.value(item, value)
            case ListOf(item) if _has_items(value):
                return [self.value(item, each) for each in _items(value)]
            case ListOf(item, takes_lone_item=True):
                return [self.value(item, value)]
            case MapOf(key, item) if isinstance(value, Mapping):
                return {self.value(key, k): self.value(item, value[k]) for k in _items(value)}
            case TupleOf(items) if _has_items(value) and len(given := _items(value)) == len(items):
                return list(map(self.value, items, given))
            case IteratorOf(item) if isinstance(value, Iterable):
                return [self.value(item, each) for each in islice(value, _ITEMS_OF_AN_ITERATOR)]
            case ArrayOf():
                return _typed_array(type_, value)
            case Primitive.TIMESTAMP if isinstance(value, datetime):
                with suppress(ValueError, OverflowError):
                    return datetime.combine(value.date(), value.timetz()).astimezone(UTC)
                raise UnusableError("its time is out of range")
            case Named():
                return self._named(type_, value)
            case Primitive.ANY:
                return self._anything(value)
            case Primitive.ARRAY:
                return _array(value)
            case Primitive():
                return _scalar(type_, value)
        raise _misfit(type_, value)

    def _named(self, type_: Named, value: Any) -> Any:
        library, name = self._library, type_.name
        match type_.category:
            case Category.OBJECT if library.objects[name].is_interface:
                if self._classes.name_of(value) in library.family(name):
                    return Held(value)
            case Category.OBJECT if isinstance(value, self._class_of(type_) or ()):
                if (own := self._classes.name_of(value)) not in library.family(name):
                    raise MisfitError(f"it gives a {own}, which in the spec does not extend {name}")
                return Held(value)
            case Category.ENUM:
                is_member = library.enums[name].runtime and isinstance(value, enum.Enum)
                text = value.name if is_member or isinstance(value, np.dtype) else value
                if isinstance(text, str) and text in library.enums[name].values:
                    return _scalar(Primitive.STRING, text)
            case Category.RECORD:
                return self._record(type_, library.records[name], value)
            case Category.UNION:
                choices = library.unions[name].alternatives
                for each in sorted(choices, key=lambda each: self._distance(each, value)):
                    with suppress(MisfitError):
                        return self.value(each, value)
        raise _misfit(type_, value)

    def _class_of(self, type_: Type) -> type | None:
        library = self._library
        for table in (library.objects, library.records, library.enums):
            if (name := str(type_)) in table and (path := table[name].runtime):
                return self._classes.find(path)  # type: ignore[no-any-return]
        return None

    def _distance(self, type_: Type, value: Any) -> int:
        """A union takes the value's own type before one that it can be converted to."""
        if isinstance(type_, Named) and self._class_of(type_) in type(value).__mro__:
            return 0
        if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
            value = value.item()
        own = {bool: Primitive.BOOL, int: Primitive.INT, float: Primitive.FLOAT}.get(type(value))
        if isinstance(type_, ArrayOf):
            return 1 if isinstance(value, np.ndarray) else 3
        own = Primitive.ARRAY if isinstance(value, np.ndarray) else own
        return 1 if type_ is own else 3 if type_ in (Primitive.BOOL, Primitive.ARRAY) else 2

    def _record(self, type_: Named, record: Record, value: Any) -> list[Any]:
        names = [field.runtime or field.name for field in record.fields]
        if isinstance(value, Mapping):
            found = dict(value)
        elif isinstance(value, list | tuple) and self._class_of(type_) not in type(value).__mro__:
            found = dict(zip(names, value, strict=False)) if len(value) <= len(names) else {}
        else:
            found = {name: getattr(value, name) for name in names if hasattr(value, name)}
        pairs = list(zip(names, record.fields, strict=True))
        if value is None or any(field.required and name not in found for name, field in pairs):
            raise _misfit(type_, value)
        return [self.value(field.type, found.get(name, field.default)) for name, field in pairs]

    def _anything(self, value: Any) -> Any:
        if self._classes.name_of(value, inherited_only=True):
            return Held(value)
        match value:
            case enum.Enum():
                return value.name
            case np.ndarray() if value.ndim and value.dtype.kind in "biuf":
                return _array(value)
            case np.ndarray() | np.generic() if value.dtype.kind in "biufOSU":
                return self._anything(value.tolist())
            case np.ndarray() | np.generic():
                raise UnusableError
            case Mapping():
                keys = [self._anything(key) for key in _items(value)]
                if all(type(key) in (int, str) for key in keys):
                    return dict(zip(keys, map(self._anything, value.values()), strict=True))
            case list() | tuple() | Set():
                return [self._anything(item) for item in _items(value)]
            case datetime() if value.tzinfo:
                return datetime.isoformat(value, timespec="microseconds")
            case None | bool():
                return value
        for type_, classes in (
            (Primitive.INT, (int,)),
            (Primitive.FLOAT, (float,)),
            (Primitive.STRING, (str, os.PathLike)),
            (Primitive.BYTES, (bytes, bytearray, memoryview)),
        ):
            if isinstance(value, classes):
                return _scalar(type_, value)
        if not self._library.wraps:
            raise UnusableError
        return Held(value)


def _has_items(value: object) -> bool:
    is_single = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", None) == 0
    return isinstance(value, Iterable) and not is_single


def _items(collection: Iterable[Any]) -> list[Any]:
    items = list(islice(collection, _MOST_ITEMS + 1))
    if len(items) > _MOST_ITEMS:
        raise UnusableError
    with suppress(TypeError):
        return sorted(items) if isinstance(collection, set | frozenset) else items
    return items


def _scalar(type_: Primitive, given: Any) -> Any:
    is_numpy = isinstance(given, np.generic | np.ndarray) and not given.ndim
    value = given.item() if is_numpy else given
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if type_ is Primitive.BOOL and isinstance(value, int) and value in (0, 1):
        return bool(value)
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    if type_ in _INTEGERS and is_whole:
        if not -(2**63) <= value < 2**63:
            raise UnusableError("its result does not fit in 64 bits")
        return int(value)
    if type_ is Primitive.FLOAT and isinstance(value, numbers.Real):
        return float(value)
    if type_ in (Primitive.STRING, Primitive.PATH) and isinstance(value, str):
        return "".join(value)
    if type_ is Primitive.BYTES and isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    raise _misfit(type_, given)


def _typed_array(type_: ArrayOf, value: Any) -> Any:
    array = _array(np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value)
    converted = array.astype(type_.element)
    is_real = converted.dtype.kind == "f"
    is_kept = np.isinf(converted) == np.isinf(array) if is_real else converted == array
    if type_.rank not in (None, array.ndim) or not np.all(is_kept):
        raise _misfit(type_, value)
    return converted


def _array(value: Any) -> Any:
    is_like = hasattr(value, "__array__") or isinstance(value, list | tuple | int | float)
    with suppress(ValueError):
        if is_like and (array := np.array(value)).dtype.kind in "biuf":
            name = _WIDER.get(array.dtype.name, array.dtype.name)
            is_too_large = array.dtype.name == "uint64" and array.max(initial=0) >= 2**63
            if array.size > _MOST_ITEMS or is_too_large or name not in ELEMENT_TYPES:
                raise UnusableError
            return array.astype(name)
    raise _misfit(Primitive.ARRAY, value)
