"""Parses types and parameters into the model, and collects the errors."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from mxloom_generator.loader.documents import MAX_NESTING, Table, parse_value
from mxloom_generator.model import Constant, Param
from mxloom_generator.problems import Location, Problem, SpecError, suggestion
from mxloom_generator.typesystem import (
    ELEMENT_TYPES,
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
)

_SIMPLE: dict[str, Type] = {
    "shape": SHAPE,
    "context": ContextOf(),
    **{member.value: member for member in Primitive},
}
_LONGEST_TUPLE, _HIGHEST_RANK = 7, 32
_LISTS = ("list", "many", "per_axis")
_ELSEWHERE = {"str": "string", "text": "string", "double": "float", "long": "int", "object": "any"}


def constant(value: Any) -> Constant:
    if isinstance(value, list):
        return tuple(map(constant, value))
    return value if isinstance(value, bool | int | float | str | None) else str(value)


class Reader:
    def __init__(self, categories: Mapping[str, Category]) -> None:
        self._categories = categories
        self.problems: list[Problem] = []

    def complain(self, location: Location, cause: str) -> None:
        self.problems.append(Problem(location, cause))

    def type(self, text: str, location: Location) -> Type:
        """Returns `any` after an error, so that loading continues and finds the other errors."""
        text = text.strip()
        if text.count("<") + text.count("?") > MAX_NESTING:
            self.complain(location, f"a type has more than {MAX_NESTING} levels; flatten it")
            return Primitive.ANY
        if text.endswith("?"):
            return OptionalOf(self.type(text.rstrip("?"), location))
        if match := re.fullmatch(rf"({'|'.join(_LISTS)})<(.+)>", text):
            item = self.type(match[2], location)
            return ListOf(item, takes_lone_item=match[1] != "list", per_axis=match[1] == "per_axis")
        if match := re.fullmatch(r"map< *(\w+) *,(.+)>", text):
            return MapOf(self.type(match[1], location), self.type(match[2], location))
        if match := re.fullmatch(r"(iterator|context)<(.+)>", text):
            item = self.type(match[2], location)
            return IteratorOf(item) if match[1] == "iterator" else ContextOf(item)
        if match := re.fullmatch(r"tuple<(.+)>", text):
            return self._tuple(match[1], location)
        if match := re.fullmatch(r"array< *(\w+) *(?:, *([0-9]{1,9}) *)?>", text):
            return self._array(match[1], int(match[2]) if match[2] else None, location)
        if text in _SIMPLE:
            return _SIMPLE[text]
        if text in self._categories:
            return Named(text, self._categories[text])
        hint = suggestion(_ELSEWHERE.get(text, text), [*_SIMPLE, *self._categories])
        if re.search(r"\W", text):
            hint = "; write list<T>, many<T>, map<K, V>, tuple<A, B> or T?, in quotes inside braces"
        self.complain(location, f"unknown type '{text}'{hint}")
        return Primitive.ANY

    def _tuple(self, text: str, location: Location) -> Type:
        items: list[str] = []
        for piece in text.split(","):
            if items and items[-1].count("<") > items[-1].count(">"):
                items[-1] += f",{piece}"
            else:
                items.append(piece)
        if 2 <= len(items) <= _LONGEST_TUPLE:
            return TupleOf(tuple(self.type(item, location) for item in items))
        self.complain(location, f"a tuple has 2 to {_LONGEST_TUPLE} items; use a list or a record")
        return Primitive.ANY

    def _array(self, element: str, rank: int | None, location: Location) -> Type:
        if element not in ELEMENT_TYPES:
            hint = suggestion(element, ELEMENT_TYPES, list_all=True)
            self.complain(location, f"unknown element type '{element}'{hint}")
        elif rank is not None and not 1 <= rank <= _HIGHEST_RANK:
            self.complain(location, f"an array has 1 to {_HIGHEST_RANK} axes; change the number")
        else:
            return ArrayOf(element, rank)
        return Primitive.ANY

    def returns(self, entry: Table) -> Type | None:
        return self.type(entry["returns"], entry.at("returns")) if "returns" in entry else None

    def params(self, entry: Table, key: str = "params") -> tuple[Param, ...]:
        return tuple(self._param(*found) for found in entry.entries(key))

    def _param(self, name: str, written: str | Table, location: Location) -> Param:
        entry = self._expand(written, location) if isinstance(written, str) else written
        type_ = self.type(entry["type"], location)
        default = constant(entry.get("default"))
        if type_ in (Primitive.FLOAT, OptionalOf(Primitive.FLOAT)) and type(default) is int:
            default = float(default)
        gathers = entry.get("variadic", False) or entry.get("keywords", False)
        return Param(
            name=name,
            doc=entry.get("doc", "").strip(),
            location=location,
            type=type_,
            required=not ("default" in entry or isinstance(type_, OptionalOf) or gathers),
            default=() if gathers else default,
            variadic=entry.get("variadic", False),
            keywords=entry.get("keywords", False),
            minimum=entry.get("min"),
            maximum=entry.get("max"),
            mismatch=entry.get("mismatch", "type"),
            runtime=entry.get("runtime"),
            by_position=entry.get("by_position", False),
            passed_as=entry.get("passed_as"),
            examples=tuple(entry.get("examples", ())),
        )

    def _expand(self, shorthand: str, location: Location) -> dict[str, Any]:
        type_text, equals, default = shorthand.partition("=")
        entry = {"type": type_text}
        if equals:
            try:
                entry["default"] = parse_value(default)
            except SpecError:
                cause = f"cannot read the default '{default.strip()}'"
                self.complain(location, f"{cause}; write it as a YAML value, like [1, 2] or 'a'")
        return entry
