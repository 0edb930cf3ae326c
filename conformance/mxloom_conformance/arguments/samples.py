"""Sample values of any type of the spec, each with the form in which a dry run shows it."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np

from mxloom_conformance.arguments.specimens import specimen
from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import library
from mxloom_conformance.protocol.values import Handle
from mxloom_generator.model import Param
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, OptionalOf, Primitive, Type

_OBJECTS_OF_A_CLASS = 3
"""Enough for the neighbours in any list of parameters to differ."""


class Form(Enum):
    PLAIN = auto()
    EDGE = auto()
    """A bound of the parameter's range, or a lone item for a list."""
    TEXT = auto()
    """Numbers as text, and text as a number."""


class Sample(NamedTuple):
    sent: Any
    shown: Any


class Samples:
    def __init__(self, check: Checker) -> None:
        self._check = check
        self.objects: dict[str, Handle] = {}

    def object(self, name: str, position: int) -> Sample:
        number = position % _OBJECTS_OF_A_CLASS
        if (label := f"{name} {number}") not in self.objects:
            self.objects[label] = specimen(self._check, name, number)
        return Sample(self.objects[label], {"object": label})

    def argument(self, param: Param, position: int, variant: int, form: Form) -> Sample:
        """A plain one is neither the default nor a neighbour's value.

        `variant` picks among the alternatives of a union.
        """
        inner = inner_type(param)
        for attempt in range(3):
            sample = self._sample(inner, param, position + attempt, variant)
            if sample.shown != default_shown(param):
                break
        if form is Form.EDGE and isinstance(inner, ListOf) and inner.takes_lone_item:
            return Sample(sample.sent[0], sample.shown[:1]) if has_edge(param) else sample
        if form is Form.EDGE and has_edge(param):
            bound = param.maximum if param.minimum is None else param.minimum
            return Sample(*[type(sample.sent)(bound)] * 2)
        if form is not Form.TEXT:
            return sample
        if inner is Primitive.STRING:
            return Sample(position + 0.5, f"{position}.5")
        if inner is Primitive.BOOL:
            return Sample("2" if sample.sent else "", sample.shown)
        is_number = inner in (Primitive.INT, Primitive.FLOAT, Primitive.AXIS, Primitive.INDEX)
        return Sample(f"{sample.sent}e0", sample.shown) if is_number else sample

    def _sample(self, type_: Type, param: Param, position: int, variant: int) -> Sample:
        def part(type_: Type, offset: int = 0) -> Sample:
            return self._sample(type_, param, position + offset, variant)

        def several(parts: list[Sample]) -> Sample:
            return Sample([each.sent for each in parts], [each.shown for each in parts])

        match type_:
            case OptionalOf(item):
                return part(item)
            case ListOf(item):
                return several([part(item), part(item, 1)])
            case MapOf(key, value):
                name, held = part(key).sent, part(value)
                return Sample({name: held.sent}, {str(name): held.shown})
            case Named(name, Category.OBJECT):
                return self.object(name, position)
            case Named(name, Category.ENUM):
                values = library().enums[name].values
                return Sample(*[values[(position + variant) % len(values)]] * 2)
            case Named(_, Category.UNION):
                alternatives = library().members_of(type_)
                return part(alternatives[variant % len(alternatives)])
            case Named(_, Category.RECORD):
                fields = library().members_of(type_)
                return several([part(field, at) for at, field in enumerate(fields)])
            case Named():
                return Sample(lambda *_: None, {"function": None})
            case Primitive.ARRAY:
                array = np.arange(6, dtype="float32").reshape(2, 3) + position
                return Sample(array, {"array": array.tolist()})
            case Primitive.BYTES:
                return Sample(data := bytes([255, 0, position]), {"array": list(data)})
        return Sample(*[_plain(type_, param, position)] * 2)


def has_edge(param: Param) -> bool:
    match inner_type(param):
        case ListOf(Primitive.INT | Primitive.FLOAT | Primitive.AXIS | Primitive.STRING, True):
            return True
        case ListOf(Named(_, Category.OBJECT), True):
            return True
        case Primitive.INT | Primitive.FLOAT:
            return param.minimum is not None or param.maximum is not None
    return False


def out_of_range(param: Param) -> Iterator[object]:
    """A value just beyond each bound."""
    inner = inner_type(param)
    item = inner.item if isinstance(inner, ListOf) else inner
    for bound, direction in ((param.minimum, -1), (param.maximum, 1)):
        if bound is not None and item in (Primitive.INT, Primitive.FLOAT):
            number = int(bound + direction) if item is Primitive.INT else bound + direction / 64
            yield [number] if isinstance(inner, ListOf) else number


def inner_type(param: Param) -> Type:
    return param.type.item if isinstance(param.type, OptionalOf) else param.type


def default_shown(param: Param) -> Any:
    def shown(value: object, type_: Type) -> object:
        if isinstance(type_, OptionalOf):
            return None if value is None else shown(value, type_.item)
        if isinstance(type_, MapOf) and not value:
            return {}
        if isinstance(type_, ListOf) and not isinstance(value, tuple):
            return [] if value is None else [value]
        return list(value) if isinstance(value, tuple) else value

    return shown(param.default, param.type)


def _plain(type_: Type, param: Param, position: int) -> object:
    low, high = param.minimum or 0, param.maximum
    match type_:
        case Primitive.BOOL:
            return position % 2 == 0
        case Primitive.AXIS:
            return -1 - position % 3 if position % 2 else position % 3
        case Primitive.FLOAT:
            return low + (position + 1) / 128 * (1 if high is None else high - low)
        case Primitive.STRING | Primitive.PATH:
            return f"text{position}"
    step = position + 2
    return int(low + (step if high is None else step % (high - low + 1)))
