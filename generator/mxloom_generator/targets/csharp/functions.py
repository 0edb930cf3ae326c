"""Functions and methods, ready for their templates."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.options import pairs
from mxloom_generator.rendering import check_distinct
from mxloom_generator.targets.csharp import naming
from mxloom_generator.targets.csharp.text import element, string
from mxloom_generator.targets.csharp.typemap import declaration, encodable, type_of
from mxloom_generator.typesystem import ContextOf, IteratorOf, ListOf, Primitive

_WIDTH = 120
CALLER = ['[CallerFilePath] string callerFile = ""', "[CallerLineNumber] int callerLine = 0"]


class Parameter(NamedTuple):
    name: str
    """The spec's."""
    text: str
    required: bool


@dataclass(frozen=True)
class MethodNode:
    doc: str
    signature: str
    body: str


def listed(head: str, items: Sequence[str], indent: int) -> str:
    if indent + len(head) + len(", ".join(items)) + 5 <= _WIDTH:
        return f"{head}({', '.join(items)})"
    return f"{head}(" + ",".join(f"\n    {item}" for item in items) + ")"


def is_always_given(function: Function, param: Param) -> bool:
    """A virtual method keeps the spec's order, so only its last parameters have defaults."""
    return function.overridable and (param not in function.defaulted or param.variadic)


def parameters(function: Function) -> list[Parameter]:
    """C# wants optional parameters last. An operator's first input stays first all the same."""
    params = function.params
    if len(params) == 1 and params[0].variadic and isinstance(params[0].type, ListOf):
        text = f"params {type_of(params[0].type.item)}[] {naming.parameter(params[0].name)}"
        return [Parameter(params[0].name, text, required=False)]
    leads = bool(params) and any(param.required for param in params[1:])
    leads = leads and (params[0].variadic or (bool(function.operator) and not function.owner))
    required, optional = [], []
    for param in params:
        written, default = declaration(param)
        text = f"{written} {naming.parameter(param.name)}"
        if default is None or is_always_given(function, param) or (leads and param is params[0]):
            required.append(Parameter(param.name, text, required=True))
        else:
            optional.append(Parameter(param.name, f"{text} = {default}", required=False))
    return required + optional


def _argument(library: Library, function: Function, param: Param) -> str:
    name = naming.parameter(param.name)
    for choice, settings in pairs(library, function):
        if param is choice:
            return f"TypedOptions.NameOr({name})"
        if param is settings:
            return f"TypedOptions.SettingsOr({naming.parameter(choice.name)}, {name})"
    null_is_default = declaration(param)[1] == "null" and param.default is not None
    return f"{name} ?? Interop.Values.Omitted" if null_is_default else encodable(name, param.type)


def doc(function: Function, indent: int) -> str:
    lines = element("summary", function.doc, indent)
    for param in function.params:
        text = param.doc
        if declaration(param)[1] == "default":
            text += f" By default `{json.dumps(param.default)}`."
        if text:
            name = naming.parameter(param.name).removeprefix("@")
            lines += element("param", text, indent, f' name="{name}"')
    return "\n".join([*lines, *obsolete(function)])


def obsolete(function: Function) -> list[str]:
    return [f"[Obsolete({string(function.deprecated)})]"] if function.deprecated else []


def call(function: Function, arguments: Sequence[str]) -> str:
    values = ["this"] * function.has_receiver + list(arguments)
    items = [f'"{function.key}"', f"[{', '.join(values)}]"]
    if len(items[1]) > _WIDTH - 14:
        items[1] = "[" + "".join(f"\n        {value}," for value in values) + "\n    ]"
    items += ["new Origin(callerFile, callerLine)"] * function.located
    if function.role is Role.CONSTRUCTOR:
        return listed("Construct", items, 8)
    if function.returns is Primitive.SCOPE:
        return listed("new Scope", items, 8)
    if isinstance(function.returns, IteratorOf | ContextOf):
        made = type_of(function.returns).replace("IEnumerable", "Interop.Items", 1)
        return f"new {made}({listed('Calls.Call<RuntimeObject>', items, 8)})"
    result = f"<{type_of(function.returns)}>" if function.returns else ""
    return listed(f"Calls.Call{result}", items, 8)


def method(library: Library, function: Function) -> MethodNode:
    named = ((naming.parameter(param.name), param.location) for param in function.params)
    check_distinct("C#", named, ("callerFile", "callerLine") * function.located)
    arguments = [_argument(library, function, param) for param in function.params]
    if function.role is Role.CONSTRUCTOR:
        assert function.owner
        head = f"public {naming.type_name(function.owner)}"
        arguments[:0] = ["DescribeSubclass()"] * library.objects[function.owner].extensible
    else:
        modifier = (
            "virtual " if function.overridable else "" if function.has_receiver else "static "
        )
        head = f"public {modifier}{type_of(function.returns)} {naming.function_name(function)}"
    written = [each.text for each in parameters(function)] + CALLER * function.located
    signature = head if function.constant else listed(head, written, 4)
    return MethodNode(doc(function, 4), signature, call(function, arguments))


def result_type(function: Function) -> str:
    written = type_of(function.returns)
    # An override must be free to return any list, so a virtual property stays read-only.
    is_live = function.live and not function.overridable
    return written.replace("IReadOnly", "Live", 1) if is_live else written
