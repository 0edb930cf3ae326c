"""Programs in Haskell."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from mxloom_conformance.forms import Form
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
    quoted,
)
from mxloom_generator.model import Function, Typing
from mxloom_generator.typesystem import (
    ListOf,
    MapOf,
    Primitive,
    Type,
)

_ELEMENTS = {
    "float32": "Float",
    "float64": "Double",
    "float16": "Half",
    "uint8": "Word8",
    "int8": "Int8",
    "int32": "Int32",
    "int64": "Int64",
    "bool": "Bool",
}
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_BRACKETED = re.compile(r"\([^()\[\]]*\)|\[[^()\[\]]*\]")


class Haskell(Syntax):
    language = "haskell"
    comment = "--"
    indent = "  "
    null = "()"
    truths = ("False", "True")
    infinity = "1 / 0"
    not_a_number = "0 / 0"
    static = True
    members = Typing.STATIC
    scopes_return_variables = True

    def helper(self, name: str) -> str:
        return camel_case(super().helper(name))

    def local(self, stem: str) -> str:
        return camel_case(stem)

    def apply(self, helper: str, *args: str) -> str:
        return _applied(self.helper(helper), *args)

    def _type(self, type_: Type) -> str:
        return str(self.table["types"][str(type_)])

    def string(self, text: str) -> str:
        return quoted(text, lambda code: f"\\{code}\\&")

    def binary(self, data: bytes) -> str:
        return f"Bytes.pack {list(data)}"

    def array(self, array: NDArray[Any]) -> str:
        element, shape = _ELEMENTS[array.dtype.name], list(array.shape)
        if element == "Half":
            return f"hostArrayFromBytes @Half {shape} ({self.binary(array.tobytes())})"
        return f"hostArrayFromList @{element} {shape} [{', '.join(self.elements(array))}]"

    def enum(self, name: str, value: str) -> str:
        return str(self.table["enums"][f"{name}.{value}"])

    def mapping(self, type_: MapOf, pairs: Pairs, exact: bool) -> str:
        return f"[{', '.join(f'({key}, {value})' for key, value in pairs)}]"

    def record(self, name: str, fields: Lines) -> str:
        return _applied(name, *fields)

    def nothing(self, type_: Type) -> str:
        return "Nothing"

    def something(self, value: str, exact: bool) -> str:
        return _applied("Just", value) if exact else value

    def alternative(
        self, union: str, type_: Type, write: Callable[[bool], str], exact: bool
    ) -> str:
        if not exact and (type_ is Primitive.STRING or str(type_) in library().objects):
            return write(False)
        return _applied(self.table["alternatives"][f"{union}.{type_}"], write(True))

    def anything(self, value: str, type_: Type | None) -> str:
        if type_ is Primitive.ANY:
            value = _applied("toObject", value)
        elif type_ is Primitive.INT or value == "[]":
            value += " :: Int" if type_ is Primitive.INT else " :: [AnyValue]"
        return _applied("toAny", value)

    def upcast(self, value: str, name: str) -> str:
        return _applied(f"upcast @{name}", value)

    def downcast(self, value: str, name: str) -> str:
        return self.present(_applied(f"downcast @{name}", value))

    def item(self, value: str, position: int) -> str:
        return f"{_atom(value)} !! {position}"

    def lookup(self, value: str, key: str) -> str:
        return self.present(_applied("lookup", key, value))

    def field(self, value: str, name: str) -> str:
        return _applied(name, value)

    def present(self, value: str) -> str:
        return _applied("fromJust", value)

    def chosen(self, value: str, union: str, type_: Type) -> str:
        return f"case {value} of {self.table['alternatives'][f'{union}.{type_}']} it -> it"

    def revealed_object(self, value: str) -> str:
        return self.present(_applied("fromAny @Object", value))

    def revealed(self, value: str, type_: Type) -> str:
        spelled = "[AnyValue]" if isinstance(type_, ListOf) else None
        spelled = "[(String, AnyValue)]" if isinstance(type_, MapOf) else spelled
        return f"{self.present(_applied('fromAny', value))} :: {spelled or self._type(type_)}"

    def length(self, value: str) -> str:
        return _applied("length", value)

    def is_absent(self, value: str) -> str:
        return _applied("isNothing", value)

    def compare(self, actual: str, expected: str, type_: Type) -> str:
        if Primitive.ANY in (type_, getattr(type_, "item", None)):
            raise UnwritableError("values of any type cannot be compared")
        return super().compare(actual, expected, type_)

    def call(self, call: Invocation) -> str:
        module, _, name = call.name.rpartition(".")
        if "." in module:
            self.used.add(module)
            name = f"{module.partition('.')[2]}.{name}"
        args = [*filter(None, [call.receiver]), *call.positional]
        if self.table["functions"][call.function.key]["takes_named"]:
            named = [f"#{label} := {_operand(value)}" for label, value in call.named]
            args.append(" .& ".join([*named, "Nil"]))
        return _applied(name, *args)

    def form(self, form: Form, operands: Mapping[str, str]) -> str:
        modules = re.findall(r"\b([A-Z]\w*)\.", form.expressions[self.language])
        self.used.update(f"MXLoom.{module}" for module in modules)
        numbers = {"int": " :: Int", "float": " :: Double"}
        typed = {name: x + numbers.get(form.params[name], "") for name, x in operands.items()}
        return super().form(form, {name: f"({x})" if " " in x else x for name, x in typed.items()})

    def discard(self, call: str, function: Function) -> Lines:
        return [f"_ <- {call}"]

    def keep_alive(self, name: str) -> Lines:
        return [f"_ <- {self.apply('new_stable_ptr', name)}"]

    def bind(self, name: str, type_: Type, call: str) -> Lines:
        return [f"{name} <- {call}"]

    def declare(self, name: str, type_: Type) -> Lines:
        return [f'{name}Ref <- newIORef (error "{name} is not set" :: {self._type(type_)})']

    def store(self, name: str, type_: Type, value: str, *, is_call: bool) -> Lines:
        first = f"{name} <- {value}" if is_call else f"let {name} = {value}"
        return [first, f"writeIORef {name}Ref {name}"]

    def fetch(self, name: str) -> Lines:
        return [f"{name} <- readIORef {name}Ref"]

    def scope(self, call: Invocation, body: Lines, returned: Sequence[str]) -> Lines:
        names = returned[0] if len(returned) == 1 else f"({', '.join(returned)})"
        opening = f"{names} <- " * bool(returned) + f"{self.call(call)} $ do"
        return [opening, *self.indented([*body, f"pure {names}"])]

    def guarded(self, helper: str, args: Lines, body: Lines) -> Lines:
        ending = ["pure ()"] * any(" <- " in line and line[0] != " " for line in body)
        return [f"{self.apply(helper, *args)} $ do", *self.indented(body + ending)]

    def closure(self, closure: Closure) -> Lines:
        counter, body = f"{closure.name}Calls", closure.otherwise
        if closure.turns:
            cases = []
            for number, turn in enumerate(closure.turns, 1):
                cases += [f"{number} -> do", *self.indented(turn)]
            cases.append(f"_ -> {body[0]}")
            count = [f"modifyIORef {counter} (+ 1)", f"turn <- readIORef {counter}"]
            body = [*count, "case turn of", *self.indented(cases)]
        head = [f"{counter} <- newIORef (0 :: Int)"] * bool(closure.turns)
        definition = [f"{' '.join([closure.name, *closure.params])} = do", *self.indented(body)]
        annotation = f"let {closure.name} :: {self._function_type(closure.signature)}"
        return [*head, annotation, *("    " + line for line in definition)]

    def _function_type(self, signature: Signature) -> str:
        if signature.callback:
            return str(signature.callback)
        result = _applied("IO", self._type(signature.returns) if signature.returns else "()")
        return " -> ".join([*(self._type(type_) for _, type_ in signature.params), result])

    def subclass(
        self, name: str, constructor: Invocation, overrides: Sequence[Override]
    ) -> tuple[Lines, Invocation]:
        owner = constructor.function.owner
        module = self.table["overrides"][constructor.function.key]
        self.used.add(f"MXLoom.{module}")
        # An ancestor's record gives each override the instance as that ancestor.
        narrowed = f" . fromJust . downcast @{owner}" * (module != owner)
        fields = (
            f"{module}.{camel_case(f'on_{each.member.name}')} = "
            + _applied("Just", each.closure + narrowed)
            for each in overrides
        )
        record = f'({module}.subclass "{name}") {{{", ".join(fields)}}}'
        return [], replace(constructor, named=[*constructor.named, ("overrides", record)])

    def give(self, value: str | None) -> Lines:
        return [_applied("pure", value or "()")]

    def throw(self, token: int) -> Lines:
        return [f"throwIO (HostError {token})"]


def _outline(expression: str) -> str:
    """The expression with each string and each bracketed part replaced by one letter."""
    outline, count = _STRING.sub("s", expression), 1
    while count:
        outline, count = _BRACKETED.subn("b", outline)
    return outline


def _atom(expression: str) -> str:
    return f"({expression})" if re.search("^-| ", _outline(expression)) else expression


def _operand(expression: str) -> str:
    return f"({expression})" if re.search("::|->", _outline(expression)) else expression


def _applied(function: str, *args: str) -> str:
    return " ".join([function, *map(_atom, args)])
