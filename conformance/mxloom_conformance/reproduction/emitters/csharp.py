"""Programs in C#."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from mxloom_conformance.reproduction.emitters.syntax import (
    Closure,
    Invocation,
    Lines,
    Override,
    Pairs,
    Signature,
    Syntax,
    UnwritableError,
    camel_case,
    library,
    nested,
    quoted,
)
from mxloom_generator.model import Function, Role, Typing
from mxloom_generator.typesystem import (
    Category,
    ListOf,
    MapOf,
    Named,
    Primitive,
    Type,
)

_ELEMENTS = {
    "float32": ("float", "{}f"),
    "float64": ("double", "{}"),
    "float16": ("Half", "(Half)({})"),
    "uint8": ("byte", "{}"),
    "int8": ("sbyte", "{}"),
    "int32": ("int", "{}"),
    "int64": ("long", "{}"),
    "bool": ("bool", "{}"),
}


class CSharp(Syntax):
    language = "csharp"
    comment = "//"
    null = "null"
    infinity = "double.PositiveInfinity"
    not_a_number = "double.NaN"
    static = True
    members = Typing.STATIC
    defaults_come_last = True

    def helper(self, name: str) -> str:
        return super().helper(name).title().replace("_", "")

    def local(self, stem: str) -> str:
        return camel_case(stem)

    def _type(self, type_: Type, section: str = "types") -> str:
        return str(self.table[section][str(type_)])

    def string(self, text: str) -> str:
        return quoted(text, lambda code: f"\\U{code:08x}" if code >> 16 else f"\\u{code:04x}")

    def binary(self, data: bytes) -> str:
        return f'Convert.FromHexString("{data.hex()}")'

    def array(self, array: NDArray[Any]) -> str:
        element, form = _ELEMENTS[array.dtype.name]
        if not array.ndim:
            raise UnwritableError("it has an array without axes")
        if not array.size:
            return f"new {element}[{', '.join(map(str, array.shape))}]"
        items = [
            f"({element})({text})" if "double" in text else form.format(text)
            for text in self.elements(array)
        ]
        return f"new {element}[{',' * (array.ndim - 1)}] {nested(items, array.shape, '{ ', ' }')}"

    def enum(self, name: str, value: str) -> str:
        return str(self.table["enums"][f"{name}.{value}"])

    def items(self, type_: ListOf, items: Lines, exact: bool) -> str:
        if type_.item is Primitive.ANY:
            return f"new object?[] {{ {', '.join(items)} }}"
        return super().items(type_, items, exact)

    def mapping(self, type_: MapOf, pairs: Pairs, exact: bool) -> str:
        key, value = self._type(type_.key), self._type(type_.value, "accepted_types")
        entries = ", ".join(f"[{key}] = {value}" for key, value in pairs)
        return f"new Dictionary<{key}, {value}>" + (f" {{ {entries} }}" if pairs else "()")

    def record(self, name: str, fields: Lines) -> str:
        return f"new {name}({', '.join(fields)})"

    def nothing(self, type_: Type) -> str:
        is_union = isinstance(type_, Named) and type_.category is Category.UNION
        return f"{type_}.None" if is_union else "default" if isinstance(type_, ListOf) else "null"

    def alternative(
        self, union: str, type_: Type, write: Callable[[bool], str], exact: bool
    ) -> str:
        value, concrete = write(True), self._type(type_, "concrete_types")
        lists = [each for each in library().unions[union].alternatives if isinstance(each, ListOf)]
        if isinstance(type_, MapOf):
            return re.sub(r"^new Dictionary<.*?>(?=[ (])", f"new {concrete}", value, count=1)
        # Without a cast, a collection expression converts to the union's first list type.
        return f"({concrete}){value}" if type_ in lists[1:] else value

    def anything(self, value: str, type_: Type | None) -> str:
        return f"{value}L" if type_ is Primitive.INT else value

    def downcast(self, value: str, name: str) -> str:
        return f"(({self._type(Named(name, Category.OBJECT))}){value})"

    def present(self, value: str) -> str:
        return f"{self.helper('present')}({value})"

    def chosen(self, value: str, union: str, type_: Type) -> str:
        return f"{value}.{self.table['alternatives'][f'{union}.{type_}']}()"

    def revealed(self, value: str, type_: Type) -> str:
        return f"((dynamic){value}!)" if isinstance(type_, ListOf | MapOf) else value

    def length(self, value: str) -> str:
        return f"{value}.Count"

    def is_absent(self, value: str) -> str:
        return f"{value} is null"

    def call(self, call: Invocation) -> str:
        callee = f"{call.receiver}.{call.name}" if call.receiver else call.name
        if call.function.role is Role.GETTER:
            return callee
        if call.function.role is Role.SETTER:
            return f"{callee} = {[*call.positional, *dict(call.named).values()][0]}"
        named = [f"{name}: {value}" for name, value in call.named]
        return f"{callee}({', '.join([*call.positional, *named])})"

    def perform(self, expression: str) -> Lines:
        return [f"{expression};"]

    def discard(self, call: str, function: Function) -> Lines:
        return [f"_ = {call};"]

    def keep_alive(self, name: str) -> Lines:
        return [f"GC.KeepAlive({name});"]

    def bind(self, name: str, type_: Type, call: str) -> Lines:
        return [f"var {name} = {call};"]

    def declare(self, name: str, type_: Type) -> Lines:
        return [f"{self._type(type_)} {name} = default!;"]

    def _braced(self, body: Lines, after: str = "") -> Lines:
        return ["{", *self.indented(body), "}" + after]

    def scope(self, call: Invocation, body: Lines, returned: Sequence[str]) -> Lines:
        return [f"using ({self.call(call)})", *self._braced(body)]

    def guarded(self, helper: str, args: Lines, body: Lines) -> Lines:
        # C# does not allow a bare property read as a statement.
        body = [re.sub(r"^([\w.()\[\]]+\w;)$", r"_ = \1", line) for line in body[:1]] + body[1:]
        return [f"{self.helper(helper)}({', '.join([*args, '() =>'])}", *self._braced(body, ");")]

    def closure(self, closure: Closure) -> Lines:
        counter, cases = f"{closure.name}Calls", []
        for number, turn in enumerate(closure.turns, 1):
            cases += [f"case {number}:", *self.indented(turn)]
        body = [f"switch (++{counter})", *self._braced(cases), ""] if cases else []
        head = [f"int {counter} = 0;"] * bool(cases)
        delegate = self._delegate(closure.signature)
        signature = f"{delegate} {closure.name} = ({', '.join(closure.params)}) =>"
        return [*head, signature, *self._braced(body + closure.otherwise, ";")]

    def _delegate(self, signature: Signature) -> str:
        if signature.callback:
            return str(signature.callback)
        types = [self._type(type_, "accepted_types") for _, type_ in signature.params]
        if signature.returns:
            return f"Func<{', '.join([*types, self._type(signature.returns)])}>"
        return f"Action<{', '.join(types)}>"

    def subclass(
        self, name: str, constructor: Invocation, overrides: Sequence[Override]
    ) -> tuple[Lines, Invocation]:
        """A class cannot see a function's variables, so its constructor takes the closures."""
        function = constructor.function
        spelled = [each[1] for each in self.table["functions"][function.key]["params"]]
        types = dict(zip(spelled, (param.type for param in function.params), strict=True))
        given = [*zip(spelled, constructor.positional, strict=False), *constructor.named]
        params = [f"{self._delegate(each.signature)} {each.closure}" for each in overrides]
        params += [f"{self._type(types[param], 'accepted_types')} {param}" for param, _ in given]
        passed = ", ".join(f"{param}: {param}" for param, _ in given)
        # Another function of the program may have taken the name.
        name = f"{name.rstrip('0123456789')}{len(self.classes) + 1}"
        parent = constructor.name.removeprefix("new ")
        head = [f"sealed class {name}({', '.join(params)})", f"    : {parent}({passed})"]
        self.classes.append("\n".join(head + self._braced(list(map(self._method, overrides)))))
        closures = [each.closure for each in overrides]
        return [], Invocation(function, f"new {name}", None, closures, given)

    def _method(self, override: Override) -> str:
        member, entry = override.member, self.table["functions"][override.member.key]
        names = [spelled for _, spelled, _ in entry["params"]]
        # An optional union with a default is not nullable: it has `None` instead.
        types = [
            self._type(p.type, "accepted_types").removesuffix("?" * (p.default is not None))
            for p in member.params
        ]
        params = ", ".join(map(" ".join, zip(types, names, strict=True)))
        declared = entry["name"] if member.role is Role.GETTER else f"{entry['name']}({params})"
        result = self._type(member.returns) if member.returns else "void"
        forwarded = ", ".join(["this", *names])
        return f"public override {result} {declared} => {override.closure}({forwarded});"

    def throw(self, token: int) -> Lines:
        return [f"throw new HostException({token});"]
