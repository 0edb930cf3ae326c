"""Lists what a class offers: its methods, and its properties with their hints."""

from __future__ import annotations

import dataclasses
import functools
import inspect
import types
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import griffe

from mxloom_generator.drafting import docstrings, hints
from mxloom_generator.drafting.definitions import Definitions, member
from mxloom_generator.drafting.hints import Hint
from mxloom_generator.drafting.signatures import Argument, Signature
from mxloom_generator.drafting.surface import Surface
from mxloom_generator.rendering import snake_case

SPECIAL_METHODS = {
    "__call__": "call",
    "__len__": "length",
    "__contains__": "contains",
    "__getitem__": "get_item",
    "__setitem__": "set_item",
    "__delitem__": "delete_item",
    "__iter__": "elements",
    "__enter__": "entered",
    "__str__": "to_text",
}


@dataclass(frozen=True)
class Method:
    name: str
    function: Any
    """With its receiver bound, so that its signature has none."""
    written: Any
    is_static: bool
    has_receiver: bool
    """Whether its definition's first parameter is `self` or `cls`."""
    doc: str


@dataclass(frozen=True)
class Attribute:
    name: str
    hint: Hint | None
    doc: str = ""
    is_settable: bool = False
    is_guessed: bool = False


class ClassReader:
    def __init__(self, definitions: Definitions, surface: Surface, cls: type, path: str) -> None:
        self._definitions, self._cls = definitions, cls
        # The methods that it inherits from `dict` and the like are not the package's.
        self._bases = [base for base in cls.__mro__ if base is cls or surface.is_own(base)]
        paths = (
            path if base is cls else getattr(surface.exports.get(id(base)), "path", "")
            for base in self._bases
        )
        written = filter(None, map(definitions.of, self._bases, paths))
        self._written = [each for cls in written for each in definitions.lineage(cls)]

    def written(self, name: str) -> Any:
        return next(filter(None, (member(each, name) for each in self._written)), None)

    def _members(self) -> dict[str, Any]:
        found = {
            name: value for base in reversed(self._bases) for name, value in vars(base).items()
        }
        names = dict.fromkeys(name for base in self._bases for name in vars(base))
        return {n: found[n] for n in names if not n.startswith("_") or n in SPECIAL_METHODS}

    def methods(self) -> Iterator[Method]:
        members = self._members()
        for name, value in members.items():
            if name != snake_case(name) and members.get(snake_case(name)) is value:
                continue  # It is another spelling of the same method.
            function = getattr(self._cls, name, None)
            if _is_property(value) or not callable(function) or isinstance(function, type):
                continue
            is_plain = isinstance(value, staticmethod) or not hasattr(value, "__get__")
            is_static = is_plain or getattr(function, "__self__", None) is self._cls
            written = self.written(name)
            written = written if isinstance(written, griffe.Function | list) else None
            doc = (
                ""
                if inspect.ismethoddescriptor(function) and name in SPECIAL_METHODS
                else inspect.getdoc(function)
            )
            bound = function if is_static else types.MethodType(function, self._cls)
            yield Method(name, bound, written, is_static, not is_plain, doc or "")

    def attributes(self, constructor: Signature | None) -> Iterator[Attribute]:
        members, docs = self._members(), docstrings.read(inspect.getdoc(self._cls) or "")
        names = [name for name, value in members.items() if _is_property(value)]
        names += [name for base in reversed(self._bases) for name in inspect.get_annotations(base)]
        for cls in self._written:
            own = (each for each in cls.members.values() if isinstance(each, griffe.Attribute))
            names += [each.name for each in own if "instance-attribute" in each.labels]
        given = {each.name: each for each in (constructor.arguments if constructor else ())}
        for name in dict.fromkeys([*names, *docs.attributes]):
            value, written = members.get(name), self.written(name)
            if (
                name.startswith("_")
                or not name.isidentifier()
                or (callable(value) and not _is_property(value))
            ):
                continue
            getter = getattr(value, "fget", None) or getattr(value, "func", None)
            hint, note = self._hint(name, getter, written), docs.attributes.get(name)
            if hint and hasattr(hint.origin, "__get__") and isinstance(value, hint.origin):
                hint = hint.args[-1] if hint.args else None  # It describes the descriptor.
            doc = inspect.getdoc(value) if _is_property(value) else None
            prose = note.type if note else docstrings.read(doc or "").returns
            if (
                not hint
                and not getter
                and name in given
                and str(getattr(written, "value", "")) == name
            ):
                prose, hint = "", _of_stored(given[name])
            scope = self._definitions.module(self._cls.__module__)
            guess = hint or docstrings.hint(
                prose, functools.partial(self._definitions.hint, scope=scope)
            )
            summary = docstrings.summary(doc or "") or (note.text if note else "")
            yield Attribute(name, guess, summary, self._is_settable(name, value, written), not hint)

    def _hint(self, name: str, getter: Any, written: Any) -> Hint | None:
        if isinstance(written, griffe.Attribute) and written.annotation:
            return self._definitions.hint(written.annotation, written.parent)
        if getter and "return" in (stated := getattr(getter, "__annotations__", {})):
            return self._definitions.live_hint(stated["return"], getter.__module__)
        for base in self._bases:
            if name in (stated := inspect.get_annotations(base)):
                return self._definitions.live_hint(stated[name], base.__module__)
        return None

    def _is_settable(self, name: str, value: Any, written: Any) -> bool:
        if isinstance(value, property):
            return bool(value.fset)
        if dataclasses.is_dataclass(self._cls):
            is_field = name in {each.name for each in dataclasses.fields(self._cls)}
            return is_field and not self._cls.__dataclass_params__.frozen  # type: ignore[attr-defined]
        return "writable" in getattr(written, "labels", ())


def _of_stored(argument: Argument) -> Hint | None:
    """An attribute that holds a constructor's argument is None if that was its default."""
    if argument.hint and argument.default is None:
        return hints.union([argument.hint, hints.NONE])
    return argument.hint


def _is_property(value: Any) -> bool:
    is_cached = type(value).__name__.lower().replace("_", "").endswith("property")
    is_descriptor = hasattr(type(value), "__set_name__") and hasattr(type(value), "__get__")
    is_descriptor &= not callable(value) and not hasattr(value, "fn") and not hasattr(value, "func")
    return is_cached or is_descriptor or inspect.isdatadescriptor(value)
