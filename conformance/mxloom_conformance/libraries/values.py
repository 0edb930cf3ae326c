"""Draws values of the spec's types: mostly ordinary ones, which a real library accepts."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random
from typing import Any

import numpy as np
from hypothesis import strategies as st

from mxloom_conformance.libraries.samples import Samples, drawn
from mxloom_conformance.libraries.sequences import Ref, Scripted
from mxloom_conformance.protocol.values import ELEMENT_TYPES
from mxloom_generator.model import Callback, Function, Library, Param
from mxloom_generator.texts import names_no_other_place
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

_WORDS = ("a", "b", "c", "the", "cat", "apple", "Hello", "world", "x", "name")
_TEXTS = (
    *("the cat sat on the mat", "Hello, World!", "a b c", "a,b\n1,2\n", "CamelCase snake_case"),
    *("1", "42", "-1", "3.5", "1.2.3", "2.0.0-rc.1", "2024-02-29", "2024-02-29T12:30:00", "12:30"),
    *("{}", "[1, 2]", '{"a": 1}', "a = 1", "# Title\n\n*text*", "<b>x</b>", "[a-z]+", "%s", "{0}"),
    *("en", "US", "utf-8", "ascii", "UTC", "file.txt", " ", "-", ","),
)
_ODD_TEXTS = (
    "",
    "0",
    "007",
    "1e3",
    "é",
    "Straße ÇA",
    "日本語",
    "🍮",
    "a\0b",
    "\t'\"\\\r\n",
    "e\u0301",
)
_EDGE_INTEGERS = (-1, -7, 255, 256, 1000, 2**31 - 1, 2**31, 2**53 + 1, 2**63 - 1, -(2**63))
_FLOATS = (0.1, 0.25, 0.5, 0.75, 0.9, 1.5, 2.5, 1 / 3, 0.01, 12.34)
_EDGE_FLOATS = (0.0, -0.0, 1.0, -1.5, 1e-300, 5e-324, 1e300, math.inf, -math.inf, math.nan)
_TIMES = tuple(datetime(2024, month, 29, 12, 30, tzinfo=UTC) for month in (1, 2, 7))
_EDGE_TIMES = (
    datetime(1970, 1, 1, tzinfo=UTC),
    datetime(1969, 12, 31, 23, 59, 59, 999000, UTC),
    datetime(1600, 2, 29, tzinfo=UTC),
    datetime(2038, 1, 19, 3, 14, 8, 125000, UTC),
)
"""In whole milliseconds, which is what Julia's `DateTime` has."""
_FILE_NAMES = ("a.txt", "a.txt", "data.json", "é b.bin", "missing/c.txt")
_WORKERS = re.compile("jobs|workers|processes|n_?proc|threads")
"""A parameter with such a name could start any number of processes."""
_ROWS, _COLUMNS = 8, 3
_DEEPEST = 4
_LONGEST_REMEMBERED = 2000


class NoObjectError(Exception):
    """No call has given an object of the class that a value needs."""


class Values:
    def __init__(
        self, library: Library, samples: Samples, random: Random, object_of: Callable[[str], Ref]
    ) -> None:
        self._library, self._samples, self._object_of = library, samples, object_of
        self._random = random
        self.oddness = 0.0
        """The chance of an edge value."""
        seed = random.getrandbits(32)
        self._odd_texts = [*_ODD_TEXTS * 3, *filter(names_no_other_place, drawn(st.text(), seed))]
        self._odd_floats = [*_EDGE_FLOATS * 3, *drawn(st.floats(), seed)]
        self._seen: dict[type, list[Any]] = {str: [], bytes: []}

    def remember(self, value: Any) -> None:
        """What one member returns, another is likely to accept."""
        if type(value) in self._seen and 0 < len(value) <= _LONGEST_REMEMBERED:
            seen = self._seen[type(value)]
            seen += [value] * (names_no_other_place(value) and value not in seen[-200:])

    def argument(self, holder: str, param: Param, depth: int = 0) -> Any:
        random = self._random
        if (examples := self._samples.values.get((holder, param.name))) and random.random() < 0.8:
            return random.choice(examples)
        value = self.of(param.type, depth)
        if type(value) is type(param.default) and not self._is_odd():
            value = self._near(param.default, value)
        if type(value) is int and _WORKERS.search(param.name):
            value = 1
        if param.keywords:
            value = {key: item for key, item in value.items() if key in _WORDS}
        return _within_range(param, value)

    def _near(self, default: Any, other: Any) -> Any:
        random = self._random
        if type(default) is int and abs(default) < 2**31:
            return random.choice([default, default + 1, default // 2, other, other])
        if type(default) is float:
            return random.choice([default, default / 2, other])
        return random.choice([default, other]) if type(default) is str else other

    def _is_odd(self) -> bool:
        return self._random.random() < self.oddness

    def of(self, type_: Type, depth: int = 0) -> Any:
        random = self._random
        length = (
            0 if depth >= _DEEPEST else random.choice([0, 1, 2, 2, 3, 3, 5][: 7 - 2 * depth or 3])
        )
        match type_:
            case OptionalOf(item):
                is_none = depth >= _DEEPEST or random.random() < 0.15
                return None if is_none else self.of(item, depth)
            case ListOf(item):
                return [self.of(item, depth + 1) for _ in range(length)]
            case MapOf(key, item):
                keys = [self._key(key) for _ in range(length)]
                return {each: self.of(item, depth + 1) for each in keys}
            case TupleOf(types):
                return tuple(self.of(each, depth + 1) for each in types)
            case ArrayOf():
                return self._typed_array(type_)
            case Named():
                return self._named(type_, depth)
            case Primitive.ANY:
                return self._anything(depth)
        return self._primitive(type_)

    def _key(self, type_: Type) -> Any:
        if type_ is Primitive.ANY or (type_ is Primitive.STRING and not self._is_odd()):
            return self._random.choice(_WORDS)
        # Perl's keys are text, so in a union it could not tell 1 from "1".
        is_union = isinstance(type_, Named) and type_.category is Category.UNION
        key = self.of(type_)
        return self._random.choice(_WORDS) if is_union and isinstance(key, str) else key

    def _primitive(self, type_: Type) -> Any:
        random, is_odd = self._random, self._is_odd()
        match type_:
            case Primitive.BOOL:
                return random.random() < 0.5
            case Primitive.INT:
                return random.choice(_EDGE_INTEGERS if is_odd else (0, 1, 1, 2, 2, 3, 4, 5, 10, 42))
            case Primitive.AXIS:
                return random.randint(-2, 1)
            case Primitive.INDEX:
                return random.randint(0, 3)
            case Primitive.FLOAT:
                return random.choice(self._odd_floats if is_odd else _FLOATS)
            case Primitive.STRING:
                usual = random.choice([_WORDS, _TEXTS, _TEXTS, self._seen[str] or _WORDS])
                return random.choice(self._odd_texts if is_odd else usual)
            case Primitive.BYTES:
                if is_odd:
                    return bytes(
                        random.choices((0, 10, 127, 128, 195, 255), k=random.randint(0, 8))
                    )
                if self._seen[bytes] and random.random() < 0.4:
                    return random.choice(self._seen[bytes])
                return random.choice(_TEXTS + _WORDS).encode()
            case Primitive.TIMESTAMP:
                return random.choice(_EDGE_TIMES if is_odd else _TIMES)
            case Primitive.PATH:
                return random.choice(_FILE_NAMES)
        return self.array(is_odd)

    def array(self, is_odd: bool) -> Any:
        """The usual shapes have the same lengths, so that samples and their labels agree."""
        random = self._random
        numbers = np.random.default_rng(random.getrandbits(32))
        if is_odd:
            shape = [random.randint(0, 4) for _ in range(random.randint(1, 3))]
            return (numbers.random(shape) * 9).astype(random.choice(ELEMENT_TYPES))
        shapes = [*[(_ROWS, _COLUMNS), (_ROWS,)] * 4, (_COLUMNS,), (_COLUMNS, _COLUMNS), (_ROWS, 2)]
        size = random.choice(shapes)
        if len(size) == 1 and random.random() < 0.6:
            return numbers.permutation(np.arange(size[0]) % random.choice([2, 2, 3]))
        return np.round(numbers.random(size) * 4 - random.choice([0, 2]), 3)

    def _typed_array(self, type_: ArrayOf) -> Any:
        for _ in range(20):
            array = self.array(self._is_odd())
            if type_.rank in (None, array.ndim):
                break
        else:
            array = np.resize(array, [self._random.randint(1, 3) for _ in range(type_.rank or 1)])
        is_real = type_.element.startswith("float")
        return (array if is_real else np.abs(array.astype(int))).astype(type_.element)

    def _anything(self, depth: int) -> Any:
        plain = [Primitive.STRING, Primitive.STRING, Primitive.INT, Primitive.INT, Primitive.FLOAT]
        item = self._random.choice(plain)
        nested: list[Type] = [ListOf(item), ListOf(item), MapOf(Primitive.STRING, item)]
        nested.append(ListOf(ListOf(item)))
        return self._unambiguous(self._random.choice([*plain, *nested * (depth < 2)]), depth)

    def _unambiguous(self, type_: Type, depth: int) -> Any:
        """Perl has one kind of number, so an untyped float that is whole would be an integer."""
        return _without_whole_floats(self.of(type_, depth))

    def _named(self, type_: Named, depth: int) -> Any:
        library, random, name = self._library, self._random, type_.name
        match type_.category:
            case Category.ENUM:
                return random.choice(library.enums[name].values)
            case Category.UNION:
                choices = library.unions[name].alternatives
                # A function has no type at run time, so it is always the first callback.
                later = [each for each in choices if str(each) in library.callbacks][1:]
                choices = tuple(each for each in choices if each not in later)
                order = random.sample(choices, len(choices))
                if depth >= _DEEPEST:
                    order.sort(key=lambda each: str(each) in library.records)
                for choice in order:
                    try:
                        value = self._unambiguous(choice, depth)
                        # Perl takes bytes for text unless one is beyond ASCII.
                        return value + "é".encode() if isinstance(value, bytes) else value
                    except NoObjectError:
                        continue
                raise NoObjectError
            case Category.RECORD:
                return tuple(
                    self.argument(name, f, depth + 1) for f in library.records[name].fields
                )
            case Category.CALLBACK:
                return self.callback(library.callbacks[name])
        return self._object_of(name)

    def callback(self, declared: Callback | Function) -> Scripted:
        """An override is also given its instance."""
        params = [None] * isinstance(declared, Function) + [p.type for p in declared.params]
        count, returns = 3 * (self._random.random() > 0.15), declared.returns
        results = (self.of(returns, 1) if returns else None for _ in range(count))
        return Scripted(tuple(results), tuple(params))


def _without_whole_floats(value: Any) -> Any:
    match value:
        case float() if value.is_integer():
            return 0.5
        case list() | tuple():
            return type(value)(map(_without_whole_floats, value))
        case dict():
            return {key: _without_whole_floats(item) for key, item in value.items()}
    return value


def _within_range(param: Param, value: Any) -> Any:
    if isinstance(value, list):
        return [_within_range(param, item) for item in value]
    if type(value) not in (int, float):
        return value
    if param.minimum is not None and not value >= param.minimum:
        return math.ceil(param.minimum) if type(value) is int else float(param.minimum)
    if param.maximum is not None and not value <= param.maximum:
        return math.floor(param.maximum) if type(value) is int else float(param.maximum)
    return value
