"""Programs in Python."""

from __future__ import annotations

import keyword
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
    nested,
    quoted,
)
from mxloom_generator.model import Role
from mxloom_generator.typesystem import (
    ListOf,
    MapOf,
    Type,
)


class Python(Syntax):
    language = "python"
    null = "None"
    truths = ("False", "True")
    infinity = "np.inf"
    not_a_number = "np.nan"
    blocks_hide_variables = False

    def string(self, text: str) -> str:
        return quoted(text, lambda code: ascii(chr(code))[1:-1])

    def binary(self, data: bytes) -> str:
        return f'bytes.fromhex("{data.hex()}")'

    def array(self, array: NDArray[Any]) -> str:
        if not array.size:
            return f'np.zeros({array.shape}, "{array.dtype}")'
        return f'np.array({nested(self.elements(array), array.shape, "[", "]")}, "{array.dtype}")'

    def items(self, type_: ListOf, items: Lines, exact: bool) -> str:
        if type_.per_axis:
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        return super().items(type_, items, exact)

    def mapping(self, type_: MapOf, pairs: Pairs, exact: bool) -> str:
        return "{" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"

    def length(self, value: str) -> str:
        return f"len({value})"

    def is_absent(self, value: str) -> str:
        return f"{value} is None"

    def call(self, call: Invocation) -> str:
        callee = f"{call.receiver}.{call.name}" if call.receiver else call.name
        named = [self._named(name, value) for name, value in call.named]
        if call.function.role is Role.GETTER:
            return callee
        if call.function.role is Role.SETTER:
            return f"{callee} = {[*call.positional, *dict(call.named).values()][0]}"
        if call.function.key == "DataIter.next":
            return f"next({call.receiver}, None)"
        return f"{callee}({', '.join([*call.positional, *named])})"

    def _named(self, name: str, value: str) -> str:
        plain = name.isascii() and name.isidentifier() and not keyword.iskeyword(name)
        return f"{name}={value}" if plain else f"**{{{self.string(name)}: {value}}}"

    def declare(self, name: str, type_: Type) -> Lines:
        return [f"{name} = None"]

    def scope(self, call: Invocation, body: Lines, returned: Sequence[str]) -> Lines:
        return [f"with {self.call(call)}:", *self.indented(body or ["pass"])]

    def guarded(self, helper: str, args: Lines, body: Lines) -> Lines:
        return [f"with {self.apply(helper, *args)}:", *self.indented(body)]

    def closure(self, closure: Closure) -> Lines:
        counter = f"{closure.name}_calls"
        body = [f"nonlocal {', '.join(closure.assigns)}"] * bool(closure.assigns)
        if closure.turns:
            body.append(f"match next({counter}):")
        for number, turn in enumerate(closure.turns, 1):
            body += self.indented([f"case {number}:", *self.indented(turn)])
        head = [f"{counter} = {self.helper('itertools')}.count(1)"] if closure.turns else []
        params, member = list(closure.params), closure.signature.member
        for position, param in enumerate(member.params if member else (), 1):
            params[position] = "*" * (param.variadic + 2 * param.keywords) + params[position]
        if member and member.key == "DataIter.next":
            body = [re.sub("return None$", "raise StopIteration", line) for line in body]
        signature = f"def {closure.name}({', '.join(params)}):"
        return [*head, "", signature, *self.indented(body + closure.otherwise), ""]

    def subclass(
        self, name: str, constructor: Invocation, overrides: Sequence[Override]
    ) -> tuple[Lines, Invocation]:
        methods = [
            f"{each.member.name} = property({each.closure})"
            if each.member.role is Role.GETTER
            else f"{each.member.name} = {each.closure}"
            for each in overrides
        ]
        definition = [f"class {name}({constructor.name}):", *self.indented(methods), ""]
        return definition, replace(constructor, name=name)

    def throw(self, token: int) -> Lines:
        return [f"raise {self.apply('HostError', str(token))}"]
