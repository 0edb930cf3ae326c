"""How C# writes a call."""

from __future__ import annotations

from mxloom_generator.model import Function, Library, Role, Typing
from mxloom_generator.signatures import Signature
from mxloom_generator.targets.csharp import functions, naming

TYPING = Typing.STATIC


def describe(library: Library, function: Function) -> Signature:
    owner = naming.type_name(function.owner or naming.holder(library, function.namespace))
    name = f"{owner}." * (not function.has_receiver) + naming.function_name(function)
    text = f"{functions.result_type(function)} {'x.' * function.has_receiver}{name}"
    if function.role is Role.CONSTRUCTOR:
        name = text = f"new {owner}"
    declared = functions.parameters(function)
    if function.role not in (Role.GETTER, Role.SETTER) and not function.constant:
        text += f"({', '.join(each.text for each in declared)})"
    return Signature(
        name=name,
        text=text,
        positions=[each.name for each in declared],
        labels={each.name: naming.parameter(each.name) for each in declared},
        required=[each.name for each in declared if each.required],
        # C# converts implicitly from classes, and not from these interfaces.
        exact=[each.name for each in declared if each.text.startswith("IReadOnly")],
    )
