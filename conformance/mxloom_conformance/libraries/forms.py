"""Gives a driver's value the form of its type in the spec, where a language has another."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from mxloom_generator.model import Library
from mxloom_generator.typesystem import (
    ArrayOf,
    Category,
    ContextOf,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    Type,
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Pairs(list[Any]):
    """A map on the wire. Haskell writes a list of pairs so too."""


def in_form(library: Library, type_: Type | None, value: Any) -> Any:
    """A map's keys come in order, since some languages' maps have none."""
    match type_, value:
        case OptionalOf(item) | ContextOf(item), _:
            return in_form(library, item, value)
        case ListOf(item) | IteratorOf(item), list():
            return [in_form(library, item, each) for each in value]
        case Named(_, Category.UNION), list() | bytes():
            choices = library.members_of(type_)
            return in_form(library, min(choices, key=lambda t: _distance(library, t, value)), value)
        case _, Pairs() if all(isinstance(key, int | str) for key, _ in value):
            inner = type_.value if isinstance(type_, MapOf) else None
            ordered = sorted(value, key=lambda pair: str(pair[0]))
            return {key: in_form(library, inner, each) for key, each in ordered}
        case _, list():
            return each_in_form(library, _parts(library, type_), value)
        case Primitive.TIMESTAMP, int() | float():
            return _EPOCH + timedelta(seconds=value)
        case ArrayOf("uint8"), bytes():
            return np.frombuffer(value, np.uint8)
    return value


def each_in_form(
    library: Library, types: Sequence[Type | None], values: Sequence[Any]
) -> list[Any]:
    padded = [*types, *[None] * len(values)]
    return [in_form(library, type_, value) for type_, value in zip(padded, values, strict=False)]


def _parts(library: Library, type_: Type | None) -> tuple[Type, ...]:
    is_record = isinstance(type_, Named) and type_.category is Category.RECORD
    return library.members_of(type_) if type_ and is_record else getattr(type_, "items", ())


def _distance(library: Library, type_: Type, value: Any) -> int:
    if isinstance(value, bytes):
        return 0 if type_ is Primitive.BYTES else 1 if isinstance(type_, ArrayOf) else 2
    if isinstance(value, Pairs):
        return 0 if isinstance(type_, MapOf) else 1 if isinstance(type_, ListOf) else 2
    is_whole = value and len(_parts(library, type_)) == len(value)
    return 0 if is_whole else 1 if isinstance(type_, ListOf) else 2
