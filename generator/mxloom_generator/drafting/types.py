"""Gives a hint its type in the spec, and declares the enums, unions and callbacks that it needs."""

from __future__ import annotations

import contextlib
import inspect
import numbers
import os
import re
import typing
from collections import abc
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal

import numpy as np

from mxloom_generator.drafting.definitions import Definitions
from mxloom_generator.drafting.document import Document, Entry, InexpressibleError
from mxloom_generator.drafting.hints import ANY, ELLIPSIS, NONE, SELF, Hint
from mxloom_generator.rendering import pascal_case, words
from mxloom_generator.typesystem import ELEMENT_TYPES

_SCALARS: dict[str, tuple[Any, ...]] = {
    "bool": (bool, np.bool_),
    "int": (int, np.integer, numbers.Integral, typing.SupportsIndex, typing.SupportsInt),
    "float": (float, np.floating, np.number, numbers.Real, numbers.Number, typing.SupportsFloat),
    "string": (str, np.str_),
    "bytes": (bytes, bytearray, memoryview),
    "any": (Any, abc.Hashable),
}
_PASSED_AS = {
    "pathlib": {"Path": "path", "PurePath": "path"},
    "decimal": {"Decimal": "string"},
    "fractions": {"Fraction": "string"},
    "uuid": {"UUID": "string"},
}
_LISTS = (
    list,
    abc.Sequence,
    abc.MutableSequence,
    abc.Iterable,
    abc.Collection,
    abc.Sized,
    abc.Container,
    abc.Reversible,
)
_CONVERTED_LISTS: dict[Any, str] = {
    **dict.fromkeys((set, abc.Set, abc.MutableSet), "builtins.set"),
    frozenset: "builtins.frozenset",
    tuple: "builtins.tuple",
    abc.Iterator: "builtins.iter",
}
_ITERATORS = (abc.Iterator, abc.Iterable, abc.Generator)


@dataclass(frozen=True)
class Place:
    """Where a hint is written."""

    name: str
    """Of the parameter or the member, after which a new type is named."""
    holder: str
    is_result: bool = False
    """Whether the value comes from the package, so that every alternative must be expressible."""
    owner: type | None = None
    is_inner: bool = False


@dataclass(frozen=True)
class Written:
    text: str
    passed_as: str | None = None
    values: tuple[str, ...] = ()
    """Those of an enum, or of a `Literal` that could not become one."""

    def optional(self) -> Written:
        return replace(self, text=self.text.removesuffix("?") + "?")


class Types:
    def __init__(
        self, document: Document, definitions: Definitions, of_class: Callable[[type], Written]
    ) -> None:
        self._document, self._definitions, self._of_class = document, definitions, of_class
        self._declared: dict[object, str] = {}

    def of(self, hint: Hint, place: Place) -> Written:
        choices = [each for each in hint.choices if each not in (NONE, Hint(Literal, (None,)))]
        if not choices:
            raise InexpressibleError("its type is None")
        is_inner = place.is_inner or len(hint.choices) > 1
        written = self._of_choices(
            choices, replace(place, name=hint.name or place.name, is_inner=is_inner)
        )
        is_optional = len(choices) < len(hint.choices) or any(
            each.origin is Literal and None in each.args for each in choices
        )
        return written.optional() if is_optional and written.text != "any" else written

    def _of_choices(self, choices: list[Hint], place: Place) -> Written:
        literals = [value for each in choices if each.origin is Literal for value in each.args]
        texts = tuple(dict.fromkeys(each for each in literals if type(each) is str))
        choices = [each for each in choices if each.origin is not Literal]
        choices += [Hint(type(each)) for each in literals if not isinstance(each, str | None)]
        found, errors = [], []
        for choice in choices:
            try:
                found.append(self._single(choice, place))
            except InexpressibleError as error:
                errors.append(error)
        if texts and all(each.text != "string" for each in found):
            found.append(self._enum(texts, place))
        if len(found) > 1 and (times := [each for each in found if "timestamp" in each.text]):
            errors.append(InexpressibleError("a union cannot hold a timestamp"))
            found = [each for each in found if each not in times]
        if errors and (place.is_result or not found):
            raise errors[0]
        names = _distinct([each.text for each in found], place)
        functions = [name for name in names if name in self._document.sections["callbacks"]]
        names = [name for name in names if name not in functions[1:]]
        if len(names) > 1:
            # A union's value is passed as it is, which is near enough only for a tuple.
            plain = {each.text for each in found if each.passed_as in (None, "builtins.tuple")}
            names = [name for name in names if name in plain] or names[:1]
        if len(names) > 1:
            return self._union(names, place)
        alike = [each for each in found if each.text == names[0]]
        chosen = min(alike, key=lambda each: bool(each.passed_as), default=Written(names[0]))
        if chosen.text == "path" and Hint(str) in choices:
            return Written("path")
        return replace(chosen, values=chosen.values or texts)

    def _single(self, hint: Hint, place: Place) -> Written:
        origin = place.owner if hint == SELF and place.owner else hint.origin
        inner = replace(place, is_inner=True)
        if place.is_result and origin in self._document.amendments.second_bases:
            return Written("any")
        if hint == SELF and place.owner:
            return self._of_class(place.owner)
        for text, classes in _SCALARS.items():
            if any(origin is each for each in classes):
                return Written(
                    text,
                    "builtins.bytearray" if origin is bytearray and not place.is_result else None,
                )
        if not isinstance(origin, type):
            raise InexpressibleError(f"the type {hint} is unknown")
        if issubclass(origin, np.integer | np.floating):
            return Written("int" if issubclass(origin, np.integer) else "float")
        if origin is np.ndarray or (
            vars(origin).get("_is_protocol") and "__array__" in vars(origin)
        ):
            return self._array(hint)
        if origin is datetime:
            return Written("timestamp")
        is_whole_result = place.is_result and not place.is_inner
        if origin is contextlib.AbstractContextManager or (
            origin in _ITERATORS and is_whole_result
        ):
            return self._lazy(hint, place)
        if vars(origin).get("_is_protocol") and "__call__" in vars(origin):
            return self._callback(self._as_callable(origin), place)
        if origin is os.PathLike:
            return Written("path")
        module = origin.__module__.partition(".")[0]
        text = _PASSED_AS.get(module, {}).get(origin.__name__, "")
        if text and (not place.is_result or text == "path"):
            return Written(text, None if place.is_result else f"{module}.{origin.__name__}")
        if hint.origin is abc.Callable:
            return self._callback(hint, place)
        if origin is tuple and hint.args and hint.args[-1] != ELLIPSIS:
            return self._tuple(hint, inner)
        if module in ("builtins", "collections") and not self._document.surface.is_own(origin):
            return self._container(hint, place)
        return self._of_class(origin)

    def _inner(self, hint: Hint, place: Place) -> str:
        written = self.of(hint, replace(place, is_inner=True))
        if written.passed_as and written.passed_as != "builtins.tuple":
            raise InexpressibleError(f"a {hint} inside another value cannot be passed")
        return written.text

    def _tuple(self, hint: Hint, place: Place) -> Written:
        items = [self._inner(each, place) for each in hint.args]
        if len(items) > 1:
            return Written(f"tuple<{', '.join(items)}>")
        return Written(f"list<{items[0]}>", None if place.is_result else "builtins.tuple")

    def _array(self, hint: Hint) -> Written:
        """From `NDArray[T]` or `ndarray[tuple[int, int], dtype[T]]`."""
        self._document.keep_axis_order()
        *shapes, element = hint.args or (ANY,)
        element = element.args[0] if element.origin is np.dtype and element.args else element
        name = getattr(element.origin, "__name__", "").rstrip("_")
        if name not in ELEMENT_TYPES:
            return Written("array")
        lengths = shapes[0].args if shapes and shapes[0].origin is tuple else ()
        rank = f", {len(lengths)}" if lengths and ELLIPSIS not in lengths else ""
        return Written(f"array<{name}{rank}>")

    def _lazy(self, hint: Hint, place: Place) -> Written:
        if place.is_inner or not place.is_result:
            raise InexpressibleError(f"a {hint} can only be a function's whole result")
        item = (*hint.args, ANY)[0]
        if hint.origin in _ITERATORS:
            return Written(f"iterator<{self._inner(item, place)}>")
        return Written("context" if item == NONE else f"context<{self._inner(item, place)}>")

    def _container(self, hint: Hint, place: Place) -> Written:
        origin, args = hint.origin, (*hint.args, ANY, ANY)
        if issubclass(origin, abc.Mapping):
            key = self._inner(args[0], place)
            is_key = key in ("string", "int") or key in self._document.sections["enums"]
            if key == "any":
                return Written(
                    "any" if place.is_result else f"map<string, {self._inner(args[1], place)}>"
                )
            if not is_key:
                raise InexpressibleError(f"a map cannot have keys of type {args[0]}")
            value = Hint(int) if origin.__name__ == "Counter" else args[1]
            return Written(f"map<{key}, {self._inner(value, place)}>")
        is_any_iterable = place.is_result and issubclass(origin, abc.Iterable)
        if origin is abc.ItemsView:
            args = (Hint(tuple, args[:2]),)
        if origin in _LISTS or origin in _CONVERTED_LISTS or is_any_iterable:
            item = self._inner(Hint(int) if origin is range else args[0], place)
            return Written(
                f"list<{item}>", None if place.is_result else _CONVERTED_LISTS.get(origin)
            )
        raise InexpressibleError(f"the spec has no type for {hint}")

    def _declare(self, section: str, wanted: str, place: Place, **keys: Any) -> str:
        """The same declaration is made only once."""
        origin = f"{section} {keys}"
        if origin not in self._declared:
            name = self._document.type_name(origin, wanted, place.holder)
            doc = f"The {'result of' if place.is_result else 'type of'} `{place.name}`."
            self._document.sections[section][name] = Entry(origin, True, doc=doc, **keys)
            self._declared[origin] = name
        return self._declared[origin]

    def _enum(self, values: tuple[str, ...], place: Place) -> Written:
        if can_be_members(values):
            try:
                name = self._declare("enums", pascal_case(place.name), place, values=list(values))
                return Written(name, values=values)
            except InexpressibleError:
                pass
        return Written("string", values=values)

    def _union(self, names: list[str], place: Place) -> Written:
        stems = [pascal_case(name) for name in names]
        wanted = (
            "Or".join(stems) if len("".join(stems)) <= 24 else f"{pascal_case(place.name)}Choice"
        )
        return Written(self._declare("unions", wanted, place, of=names))

    def _as_callable(self, protocol: type) -> Hint:
        """Of a protocol that describes a function."""
        stated = inspect.signature(vars(protocol)["__call__"])
        params = list(stated.parameters.values())[1:]
        if any(each.kind > each.POSITIONAL_OR_KEYWORD for each in params):
            raise InexpressibleError(
                f"a {protocol.__name__} is given keywords or any number of arguments"
            )
        written = (*(each.annotation for each in params), stated.return_annotation)
        known = (Any if each is stated.empty else each for each in written)
        return Hint(
            abc.Callable,
            tuple(self._definitions.live_hint(each, protocol.__module__) for each in known),
        )

    def _callback(self, hint: Hint, place: Place) -> Written:
        if place.is_result:
            raise InexpressibleError("a function cannot be a result")
        if not hint.args or ELLIPSIS in hint.args:
            raise InexpressibleError("its hint does not give the function's parameters")
        *given, result = hint.args
        inward = replace(place, is_result=True)
        names = ["value"] if len(given) == 1 else [f"value{n + 1}" for n in range(len(given))]
        params = {name: self._inner(each, inward) for name, each in zip(names, given, strict=True)}
        returns = None if result == NONE else self._inner(result, place)
        if returns and returns.removesuffix("?") in self._document.sections["callbacks"]:
            raise InexpressibleError("a function cannot be a result")
        wanted = f"{pascal_case(place.name)}Function"
        return Written(self._declare("callbacks", wanted, place, params=params, returns=returns))


def can_be_members(values: tuple[str, ...]) -> bool:
    """Whether every language can make a distinct name of each."""
    spelled = {words(value) for value in values}
    return len(spelled) == len(values) and all(re.match(r"[A-Za-z][\w .+-]*$", v) for v in values)


def _distinct(names: list[str], place: Place) -> list[str]:
    """The alternatives that a binding can tell apart by their values."""
    names = list(dict.fromkeys(names))
    if "any" in names:
        return ["any"]
    if "path" in names:
        names = [name for name in names if name not in ("string", "bytes")]
    if "float" in names and set(names) == {"int", "float"} and place.is_result:
        return ["float"]
    for prefixes in (("list<", "tuple<"), ("map<",), ("array",)):
        if len(alike := [name for name in names if name.startswith(prefixes)]) > 1:
            if place.is_result:
                return ["any"]
            names = [name for name in names if name not in alike[1:]]
    return names
