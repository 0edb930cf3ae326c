"""The syntax of a language, for writing programs. The defaults suit a dynamically typed one."""

from __future__ import annotations

import abc
import functools
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from mxloom_conformance.forms import Form
from mxloom_generator.loader import load_library
from mxloom_generator.model import Function, Library, Typing
from mxloom_generator.typesystem import ListOf, MapOf, Named, Type
from mxloom_toolchain import layout

Lines = list[str]
Pairs = Sequence[tuple[str, str]]


class UnwritableError(Exception):
    """The sequence cannot be expressed in this language."""


@dataclass(frozen=True)
class Invocation:
    """A call whose receiver and arguments have been written."""

    function: Function
    name: str
    receiver: str | None
    positional: Sequence[str]
    named: Pairs


@dataclass(frozen=True)
class Signature:
    """The signature of a callback, or of an override, whose first parameter is the instance."""

    params: Sequence[tuple[str, Type]]
    returns: Type | None
    callback: Named | None = None
    member: Function | None = None


@dataclass(frozen=True)
class Override:
    closure: str
    member: Function
    signature: Signature


@dataclass(frozen=True)
class Closure:
    name: str
    signature: Signature
    params: Sequence[str]
    turns: Sequence[Lines]
    """The body for its first call, its second, and so on."""
    otherwise: Lines
    assigns: Sequence[str]
    """The variables of the enclosing function that it sets."""


@functools.cache
def library() -> Library:
    return load_library(layout.spec())


class Syntax(abc.ABC):
    language: ClassVar[str]
    comment: ClassVar[str] = "#"
    indent: ClassVar[str] = "    "
    null: ClassVar[str]
    truths: ClassVar[tuple[str, str]] = ("false", "true")
    infinity: ClassVar[str]
    not_a_number: ClassVar[str]
    static: ClassVar[bool] = False
    members: ClassVar[Typing] = Typing.DYNAMIC
    """Whether the binding has the dynamic or the static members. Julia has the static ones."""
    defaults_come_last: ClassVar[bool] = False
    """Whether a parameter loses its default when a required one follows it."""
    blocks_hide_variables: ClassVar[bool] = True
    scopes_return_variables: ClassVar[bool] = False
    names_any_argument: ClassVar[bool] = True

    def __init__(self) -> None:
        file = layout.driver("syntax") / f"{self.language}.json"
        self.table: dict[str, dict[str, Any]] = json.loads(file.read_text(encoding="utf-8"))
        self.used: set[str] = set()
        """The helpers and modules that the program needs."""
        self.classes: list[str] = []
        """The declarations that must stand outside every function."""

    def helper(self, name: str) -> str:
        self.used.add(name)
        return name

    def apply(self, helper: str, *args: str) -> str:
        return f"{self.helper(helper)}({', '.join(args)})"

    def indented(self, lines: Iterable[str]) -> Lines:
        return [line and self.indent + line for line in lines]

    # Values. With `exact`, a value must have exactly that type, with no implicit conversion.

    def number(self, value: float | np.floating[Any]) -> str:
        if math.isfinite(value):
            return str(value)
        return self.not_a_number if math.isnan(value) else "-" * int(value < 0) + self.infinity

    def elements(self, array: NDArray[Any]) -> Lines:
        if array.dtype.kind == "f":
            return [self.number(element) for element in array.flat]
        return [self.truths[int(x)] if array.dtype.kind == "b" else str(x) for x in array.flat]

    @abc.abstractmethod
    def string(self, text: str) -> str: ...

    @abc.abstractmethod
    def binary(self, data: bytes) -> str: ...

    @abc.abstractmethod
    def array(self, array: NDArray[Any]) -> str: ...

    def integer(self, value: int, type_: Type) -> str:
        return str(value)

    def enum(self, name: str, value: str) -> str:
        return self.string(value)

    def items(self, type_: ListOf, items: Lines, exact: bool) -> str:
        return f"[{', '.join(items)}]"

    @abc.abstractmethod
    def mapping(self, type_: MapOf, pairs: Pairs, exact: bool) -> str: ...

    def record(self, name: str, fields: Lines) -> str:
        return f"({', '.join(fields)})"

    def nothing(self, type_: Type) -> str:
        return self.null

    def something(self, value: str, exact: bool) -> str:
        return value

    def alternative(
        self, union: str, type_: Type, write: Callable[[bool], str], exact: bool
    ) -> str:
        return write(exact)

    def anything(self, value: str, type_: Type | None) -> str:
        return value

    def upcast(self, value: str, name: str) -> str:
        return value

    def downcast(self, value: str, name: str) -> str:
        return value

    # Parts of results.

    def item(self, value: str, position: int) -> str:
        return f"{value}[{position}]"

    def lookup(self, value: str, key: str) -> str:
        return f"{value}[{key}]"

    def field(self, value: str, name: str) -> str:
        return f"{value}.{name}"

    def present(self, value: str) -> str:
        return value

    def chosen(self, value: str, union: str, type_: Type) -> str:
        return value

    def revealed_object(self, value: str) -> str:
        """Casts a value of type `any` to an object of no particular class."""
        return value

    def revealed(self, value: str, type_: Type) -> str:
        """Casts a value of type `any` to its concrete type."""
        return value

    @abc.abstractmethod
    def length(self, value: str) -> str: ...

    @abc.abstractmethod
    def is_absent(self, value: str) -> str: ...

    # Statements.

    def local(self, stem: str) -> str:
        """A name from the spec, in the language's style for variables."""
        return stem

    def variable(self, name: str) -> str:
        return name

    @abc.abstractmethod
    def call(self, call: Invocation) -> str: ...

    def form(self, form: Form, operands: Mapping[str, str]) -> str:
        """The language's own syntax, such as `2 - a`."""
        grouped = {name: f"({x})" if x.startswith("-") else x for name, x in operands.items()}
        return form.written(self.language, grouped)

    def perform(self, expression: str) -> Lines:
        return [expression]

    def discard(self, call: str, function: Function) -> Lines:
        return self.perform(call)

    def keep_alive(self, name: str) -> Lines:
        """A keep-alive statement, in a language that may collect an object after its last use."""
        return []

    def compare(self, actual: str, expected: str, type_: Type) -> str:
        return self.apply("expect_equal", actual, expected)

    def bind(self, name: str, type_: Type, call: str) -> Lines:
        return self.perform(f"{name} = {call}")

    @abc.abstractmethod
    def declare(self, name: str, type_: Type) -> Lines:
        """Declares a function-wide variable, which `store` writes and `fetch` reads."""

    def store(self, name: str, type_: Type, value: str, *, is_call: bool) -> Lines:
        return self.perform(f"{name} = {value}")

    def fetch(self, name: str) -> Lines:
        return []

    @abc.abstractmethod
    def scope(self, call: Invocation, body: Lines, returned: Sequence[str]) -> Lines: ...

    @abc.abstractmethod
    def guarded(self, helper: str, args: Lines, body: Lines) -> Lines:
        """Wraps statements in a helper that checks for their error or warning."""

    @abc.abstractmethod
    def closure(self, closure: Closure) -> Lines: ...

    @abc.abstractmethod
    def subclass(
        self, name: str, constructor: Invocation, overrides: Sequence[Override]
    ) -> tuple[Lines, Invocation]:
        """The definition of a subclass, and the call that instantiates it."""

    def give(self, value: str | None) -> Lines:
        return self.perform("return" if value is None else f"return {value}")

    @abc.abstractmethod
    def throw(self, token: int) -> Lines: ...


def camel_case(name: str) -> str:
    return re.sub("_(.)", lambda found: found[1].upper(), name)


def quoted(text: str, escape: Callable[[int], str], special: str = "") -> str:
    """A double-quoted ASCII literal, which does not depend on the file's encoding."""

    def written(character: str) -> str:
        if character in '"\\' + special:
            return "\\" + character
        return character if " " <= character <= "~" else escape(ord(character))

    return '"' + "".join(map(written, text)) + '"'


def nested(elements: Lines, shape: Sequence[int], opening: str, closing: str) -> str:
    if not shape:
        return elements[0]
    size = math.prod(shape[1:])
    rows = (elements[row * size : (row + 1) * size] for row in range(shape[0]))
    return opening + ", ".join(nested(row, shape[1:], opening, closing) for row in rows) + closing
