"""Programs in Julia, whose arrays are column-major and count from 1."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from mxloom_conformance.reproduction.emitters.syntax import (
    Closure,
    Invocation,
    Lines,
    Override,
    Pairs,
    Syntax,
    quoted,
)
from mxloom_generator.model import Role, Typing
from mxloom_generator.typesystem import (
    ListOf,
    MapOf,
    Primitive,
    Type,
)

_ELEMENT_TYPES = {"uint8": "UInt8"}


class Julia(Syntax):
    language = "julia"
    null = "nothing"
    infinity = "Inf"
    not_a_number = "NaN"
    members = Typing.STATIC
    names_any_argument = False

    def string(self, text: str) -> str:
        return quoted(text, lambda code: f"\\U{code:08x}" if code >> 16 else f"\\u{code:04x}", "$")

    def binary(self, data: bytes) -> str:
        return f'hex2bytes("{data.hex()}")'

    def array(self, array: NDArray[Any]) -> str:
        element = self.enum("DType", array.dtype.name)
        if array.ndim == 2 and min(array.shape) > 1:
            return f"{element}[{'; '.join(' '.join(self.elements(row)) for row in array.T)}]"
        vector = f"{element}[{', '.join(self.elements(array))}]"
        return vector if array.ndim == 1 else f"reshape({vector}, {array.shape[::-1]})"

    def integer(self, value: int, type_: Type) -> str:
        if type_ is Primitive.AXIS:
            return str(-value) if value < 0 else f"LAST - {value}".removesuffix(" - 0")
        return str(value + (type_ is Primitive.INDEX and value >= 0))

    def enum(self, name: str, value: str) -> str:
        if name == "DType":
            return _ELEMENT_TYPES.get(value, value.capitalize())
        return self._symbol(value)

    def _symbol(self, name: str) -> str:
        return f":{name}" if _is_name(name) else f"Symbol({self.string(name)})"

    def items(self, type_: ListOf, items: Lines, exact: bool) -> str:
        if type_.per_axis:
            return f"({', '.join(reversed(items))}{',' * (len(items) == 1)})"
        # Without `Any`, Julia would promote integers beside floats.
        return "Any" * (type_.item is Primitive.ANY) + super().items(type_, items, exact)

    def mapping(self, type_: MapOf, pairs: Pairs, exact: bool) -> str:
        entries = ", ".join(f"{key} => {value}" for key, value in pairs)
        element = "Pair{Any,Any}" * (type_.value is Primitive.ANY and len(pairs) > 1)
        return f"{element}[{entries}]" if pairs else "Dict()"

    def item(self, value: str, position: int) -> str:
        return f"{value}[{position + 1}]"

    def length(self, value: str) -> str:
        return f"length({value})"

    def is_absent(self, value: str) -> str:
        return f"isnothing({value})"

    def call(self, call: Invocation) -> str:
        role = call.function.role
        if role is Role.GETTER:
            return f"{call.receiver}.{call.name}"
        if role is Role.SETTER:
            value = [*call.positional, *dict(call.named).values()][0]
            return f"{call.receiver}.{call.name} = {value}"
        first = (
            self.table["types"][str(call.function.owner)] if role is Role.STATIC else call.receiver
        )
        for name in (call.name, first if role is Role.STATIC else None):
            if name:
                self.used.add(f"MXLoom.{name.partition('.')[0]}")
        positional = ", ".join(filter(None, [first, *call.positional]))
        named = ", ".join(
            f"{name}={value}" if _is_name(name) else f"{self._symbol(name)} => {value}"
            for name, value in call.named
        )
        return f"{call.name}({positional}{'; ' * bool(named)}{named})"

    def keep_alive(self, name: str) -> Lines:
        return [f"GC.@preserve {name} nothing"]

    def declare(self, name: str, type_: Type) -> Lines:
        return [f"local {name}"]

    def scope(self, call: Invocation, body: Lines, returned: Sequence[str]) -> Lines:
        return [f"{self.call(call)} do", *self.indented(body), "end"]

    def guarded(self, helper: str, args: Lines, body: Lines) -> Lines:
        return [f"{self.apply(helper, *args)} do", *self.indented(body), "end"]

    def closure(self, closure: Closure) -> Lines:
        counter = f"{closure.name}_calls"
        body = [f"{counter} += 1"] * bool(closure.turns)
        for number, turn in enumerate(closure.turns, 1):
            body += [f"if {counter} == {number}", *self.indented(turn), "end"]
        head = [f"{counter} = 0"] * bool(closure.turns)
        signature = f"function {closure.name}({', '.join(closure.params)})"
        return [*head, signature, *self.indented(body + closure.otherwise), "end"]

    def give(self, value: str | None) -> Lines:
        return super().give(value or self.null)

    def subclass(
        self, name: str, constructor: Invocation, overrides: Sequence[Override]
    ) -> tuple[Lines, Invocation]:
        methods = [(self.table["overrides"][each.member.key], each.closure) for each in overrides]
        return [], replace(constructor, named=[*constructor.named, *methods])

    def throw(self, token: int) -> Lines:
        return [f"throw(HostError({token}))"]


def _is_name(text: str) -> bool:
    return bool(re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", text)) and text not in ("true", "false")
