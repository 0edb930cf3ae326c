"""Writes a callable's parameters and its result as entries of the spec."""

from __future__ import annotations

import contextlib
import enum
import inspect
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from inspect import Parameter
from typing import Any

from mxloom_generator.drafting import docstrings
from mxloom_generator.drafting.document import Document, Entry, InexpressibleError, Shorthand
from mxloom_generator.drafting.hints import ANY, NONE, Hint
from mxloom_generator.drafting.signatures import GATHERING, Argument, Signature
from mxloom_generator.drafting.types import Place, Types, Written
from mxloom_generator.texts import names_no_other_place

_MOST_EXAMPLES, _LONGEST_EXAMPLE = 4, 120
_CLASSES = {"bool": (bool,), "int": (int,), "float": (int, float), "string": (str,)}


class Parameters:
    def __init__(self, document: Document, types: Types) -> None:
        self._document, self._types = document, types

    def of(
        self, path: str, arguments: Sequence[Argument], place: Place, doc: str
    ) -> dict[str, Any]:
        """An optional parameter that cannot be expressed is left to the package's default."""
        params: dict[str, Any] = {}
        has_gap = False
        for at, argument in enumerate(arguments):
            origin = f"{path}({argument.name})"
            position = at if argument.kind < Parameter.VAR_POSITIONAL else None
            examples = docstrings.example_values(doc, place.holder, position, argument.name)
            try:
                if argument.kind is Parameter.VAR_KEYWORD and any(
                    a.kind is Parameter.VAR_POSITIONAL for a in arguments
                ):
                    raise InexpressibleError(
                        "Perl cannot tell its keywords from the other arguments"
                    )
                if has_gap and argument.kind is Parameter.POSITIONAL_OR_KEYWORD:
                    argument = replace(argument, by_position=False)
                if has_gap and (argument.by_position or argument.kind is Parameter.VAR_POSITIONAL):
                    raise InexpressibleError("it is positional, and one before it is left out")
                name = self._document.member_name(
                    origin, argument.name.strip("_") or "value", "value", params
                )
                params[name] = self._param(
                    origin, name, argument, replace(place, name=name), list(examples)
                )
            except InexpressibleError as error:
                if argument.default is Parameter.empty and argument.kind not in GATHERING:
                    raise InexpressibleError(f"its parameter '{argument.name}': {error}") from None
                self._document.left_out[origin] = str(error)
                has_gap |= position is not None
        return params

    def of_callable(
        self, path: str, value: Any, found: Signature | None, place: Place, doc: str
    ) -> dict[str, Any]:
        """The keys of a function or a method."""
        if inspect.iscoroutinefunction(value) or inspect.isasyncgenfunction(inspect.unwrap(value)):
            raise InexpressibleError("it is asynchronous")
        if not found:
            raise InexpressibleError("it has no signature, stub or typed docstring")
        if getattr(getattr(value, "__code__", None), "co_filename", "") == contextlib.__file__:
            # Its hint describes the generator that `contextmanager` was given.
            given = found.returns.args[:1] if found.returns else ()
            found = replace(found, returns=Hint(contextlib.AbstractContextManager, given))
        returns, notice = self.result(found, place), getattr(value, "__deprecated__", None)
        return {
            "deprecated": docstrings.summary(notice) if isinstance(notice, str) else None,
            "params": self.of(path, found.arguments, place, doc),
            "returns": returns,
        }

    def result(self, signature: Signature, place: Place) -> str | None:
        if signature.returns == NONE:
            return None
        try:
            return self._types.of(signature.returns or ANY, replace(place, is_result=True)).text
        except InexpressibleError as error:
            if signature.is_guessed:
                return "any"
            raise InexpressibleError(f"its result: {error}") from None

    def _param(
        self, origin: str, name: str, argument: Argument, place: Place, examples: list[Any]
    ) -> Any:
        default, keys = argument.default, {}
        if argument.kind is Parameter.VAR_KEYWORD:
            if not argument.hint or argument.hint == ANY:
                raise InexpressibleError("nothing says which keywords it takes")
            written, keys = (
                self._types.of(Hint(dict, (Hint(str), argument.hint)), place),
                {"keywords": True},
            )
        elif argument.kind is Parameter.VAR_POSITIONAL:
            written, keys = (
                self._types.of(Hint(list, (argument.hint or ANY,)), place),
                {"variadic": True},
            )
        else:
            written = self._types.of(argument.hint or _hint_from(default, examples), place)
        if default is not Parameter.empty:
            default = default.name if isinstance(default, enum.Enum) else default
            if not _is_literal_of(written, default):
                written, default = written.optional(), Parameter.empty
        entry = Entry(
            origin,
            True,
            type=written.text,
            runtime=argument.name if name != argument.name and not keys else None,
            by_position=argument.by_position,
            passed_as=written.passed_as,
            examples=_examples(written, examples) if not keys else None,
            **keys,
            doc=argument.doc,
        )
        if len(entry) > 1:
            return entry if default is Parameter.empty else _with_default(entry, default)
        short = Shorthand(
            written.text + ("" if default is Parameter.empty else f" = {_yaml(default)}")
        )
        short.origin = origin
        return short


def _with_default(entry: Entry, default: Any) -> Entry:
    rest = {key: entry.pop(key) for key in list(entry)[1:]}
    entry.update(default=default, **rest)
    return entry


def _hint_from(default: Any, examples: list[Any]) -> Hint:
    """A parameter without a hint has the type of its default, or of all its examples."""
    known = [
        each for each in (default, *examples) if each is not None and each is not Parameter.empty
    ]
    classes = {type(each) for each in known}
    if classes == {int, float}:
        return Hint(float)
    if len(classes) == 1 and (
        issubclass(cls := classes.pop(), enum.Enum) or cls in (bool, int, float, str, bytes)
    ):
        return Hint(cls)
    return Hint(Callable) if callable(default) and default is not Parameter.empty else ANY


def _is_literal_of(written: Written, value: Any) -> bool:
    text = written.text.removesuffix("?")
    if text in _CLASSES and not written.passed_as:
        is_sound = (
            type(value) is not int or abs(value) < 2**53 or (text == "int" and abs(value) < 2**63)
        )
        is_sound &= type(value) is not str or all(c.isprintable() or c in "\n\t\r" for c in value)
        return type(value) in _CLASSES[text] and is_sound and value == value
    return type(value) is str and value in written.values and text[:1].isupper()


def _examples(written: Written, found: list[Any]) -> list[Any]:
    """The suite finds plain numbers and flags by itself, but not well-formed text."""
    text = written.text.removesuffix("?")
    found = [*written.values, *found] if text == "string" else found
    fitting = [each for each in found if _fits(text, each) and len(repr(each)) <= _LONGEST_EXAMPLE]
    distinct = list({repr(each): each for each in fitting if type(each) is not bool}.values())
    return distinct[: _MOST_EXAMPLES + len(written.values)]


def _fits(text: str, value: Any) -> bool:
    if isinstance(value, list):
        item = "any" if text == "any" else "number" if text in ("array", "number") else text[5:-1]
        is_list = text in ("any", "array", "number") or text.startswith("list<")
        is_even = (
            text != "array" or len({len(e) if isinstance(e, list) else -1 for e in value}) == 1
        )
        return is_list and is_even and all(_fits(item, each) for each in value)
    if type(value) is str:
        return text in ("string", "any") and value.isprintable() and names_no_other_place(value)
    is_number = type(value) in (int, float) and abs(value) < 2**53
    return is_number and (text in ("any", "number") or type(value) in _CLASSES.get(text, ()))


def _yaml(value: Any) -> str:
    if isinstance(value, float) and math.isinf(value):
        return "-.inf" if value < 0 else ".inf"
    return json.dumps(value, ensure_ascii=False)
