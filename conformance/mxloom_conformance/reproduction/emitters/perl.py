"""Programs in Perl."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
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
from mxloom_generator.model import Role
from mxloom_generator.typesystem import (
    ListOf,
    MapOf,
    Primitive,
    Type,
)

_PACKED = {"float32": "f", "float64": "d", "int32": "l", "int64": "q", "int8": "c", "uint8": "C"}


class Perl(Syntax):
    language = "perl"
    null = "undef"
    truths = ("!!0", "!!1")
    infinity = "9**9**9"
    not_a_number = "( 9**9**9 / 9**9**9 )"

    def apply(self, helper: str, *args: str) -> str:
        return self.helper(helper) + _parenthesized(args)

    def string(self, text: str) -> str:
        if re.fullmatch(r"[ -&(-\[\]-~]*", text):
            return f"'{text}'"
        return quoted(text, lambda code: f"\\N{{U+{code:04X}}}", "$@")

    def binary(self, data: bytes) -> str:
        return f"pack( 'H*', '{data.hex()}' )"

    def array(self, array: NDArray[Any]) -> str:
        data = self.binary(array.tobytes())
        # The largest float's shortest digits lie above it, and `pack` would make them infinite.
        if array.dtype.name in _PACKED and not (abs(array) == np.finfo("float32").max).any():
            data = "pack" + _parenthesized(
                [f"'{_PACKED[array.dtype.name]}*'", *self.elements(array)]
            )
        return self.apply("packed", f"'{array.dtype}'", _list(list(map(str, array.shape))), data)

    def items(self, type_: ListOf, items: Lines, exact: bool) -> str:
        return _list(items)

    def mapping(self, type_: MapOf, pairs: Pairs, exact: bool) -> str:
        entries = [f"{key} => {value}" for key, value in pairs]
        # A plain hash keeps neither the order of its keys nor their kind.
        if pairs[1:] or any(key[0] not in "'\"" for key, _ in pairs):
            return self.apply("ordered", *entries)
        return f"{{ {entries[0]} }}" if entries else "{}"

    def record(self, name: str, fields: Lines) -> str:
        return _list(fields)

    def item(self, value: str, position: int) -> str:
        return f"{value}->[{position}]"

    def lookup(self, value: str, key: str) -> str:
        return f"{value}->{{{key}}}"

    def field(self, value: str, name: str) -> str:
        return f"{value}->{name}"

    def length(self, value: str) -> str:
        return self.apply("count", value)

    def is_absent(self, value: str) -> str:
        return f"!defined {value}"

    def compare(self, actual: str, expected: str, type_: Type) -> str:
        return super().compare(
            f"!!( {actual} )" if type_ is Primitive.BOOL else actual, expected, type_
        )

    def variable(self, name: str) -> str:
        return f"${name}"

    def call(self, call: Invocation, block: Sequence[str] = ()) -> str:
        callee = f"{call.receiver}->{call.name}" if call.receiver else call.name
        named = [f"{self._key(name)} => {value}" for name, value in call.named]
        if call.function.role is Role.SETTER:
            named = [value for _, value in call.named]
        args = [*block, *call.positional, *named]
        return self._as_in_spec(call, callee + _parenthesized(args) if args else callee)

    def _as_in_spec(self, call: Invocation, expression: str) -> str:
        """Converts a Perl result to the form of the spec's type, which later statements expect."""
        match self.table["functions"][call.function.key].get("form"):
            case "list" | "pair":
                return _list([expression])
            case "hash":
                return self.apply("named_values", expression)
            case "gradients":
                return self.apply("listed", expression)
            case "predictions" if _asks_for_list(dict(call.named), self.truths):
                return _list([expression])
            case "predictions" | "outputs":
                return self.apply("one_or_list", expression)
        return expression

    def _key(self, name: str) -> str:
        return name if re.fullmatch("[A-Za-z_][A-Za-z0-9_]*", name) else self.string(name)

    def perform(self, expression: str) -> Lines:
        return [f"{expression};"]

    def bind(self, name: str, type_: Type, call: str) -> Lines:
        return [f"my {name} = {call};"]

    def declare(self, name: str, type_: Type) -> Lines:
        return [f"my {name};"]

    def scope(self, call: Invocation, body: Lines, returned: Sequence[str]) -> Lines:
        opening, _, closing = self.call(call, ["\n"]).partition("\n")
        return [f"{opening}sub {{", *self.indented([*body, "return;"]), f"}}{closing};"]

    def guarded(self, helper: str, args: Lines, body: Lines) -> Lines:
        opening = ", ".join([*args, "sub {"])
        return [f"{self.helper(helper)}( {opening}", *self.indented(body), "} );"]

    def closure(self, closure: Closure) -> Lines:
        counter = f"${closure.name}_calls"
        member, arguments = closure.signature.member, "@_"
        if member and any(param.keywords for param in member.params):
            arguments = self.apply("hybrid_arguments", "@_")
        elif member and any(param.variadic for param in member.params):
            arguments = "( $_[0], [ @_[ 1 .. $#_ ] ] )"
        body = [f"my ( {', '.join(closure.params)} ) = {arguments};"]
        if closure.turns:
            body.append(f"my $turn = ++{counter};")
        for number, turn in enumerate(closure.turns, 1):
            body += [f"if ( $turn == {number} ) {{", *self.indented(turn), "}"]
        head = [f"my {counter} = 0;"] * bool(closure.turns)
        return [
            *head,
            f"my ${closure.name} = sub {{",
            *self.indented(body + closure.otherwise),
            "};",
        ]

    def subclass(
        self, name: str, constructor: Invocation, overrides: Sequence[Override]
    ) -> tuple[Lines, Invocation]:
        parent = self.string(constructor.name.removesuffix("->new"))
        methods = [f"{each.member.name} => {each.closure}" for each in overrides]
        return [], replace(constructor, name=self.apply("subclass", parent, *methods) + "->new")

    def throw(self, token: int) -> Lines:
        return [f"die bless {{ token => {token} }}, 'HostError';"]


def _asks_for_list(named: Mapping[str, str], truths: Sequence[str]) -> bool:
    false, true = truths
    return named.get("always_output_list") == true or named.get("merge_batches") == false


def _parenthesized(args: Sequence[str]) -> str:
    return f"( {', '.join(args)} )" if args else "()"


def _list(items: Lines) -> str:
    return f"[ {', '.join(items)} ]" if items else "[]"
