"""How Python writes a call."""

from __future__ import annotations

from mxloom_generator.model import Function, Library, Role, Typing
from mxloom_generator.rendering import python_literal
from mxloom_generator.signatures import Signature, required_names, up_to_variadic
from mxloom_generator.targets.python import naming

TYPING = Typing.DYNAMIC


def describe(library: Library, function: Function) -> Signature:
    path = [library.packages["python"], function.namespace, function.owner]
    prefix = "" if function.has_receiver else ".".join(filter(None, path)) + "."
    names = [prefix + naming.public(name) for name in (function.name, *function.aliases)]
    if function.role is Role.CONSTRUCTOR:
        home, aliases = prefix.rsplit(".", 2)[0], library.objects[str(function.owner)].aliases
        names = [f"{home}.{name}" for name in (function.owner, *aliases)]
    written = []
    for param in function.params:
        stars = "*" * param.variadic + "**" * param.keywords
        default = "" if param.required or stars else f"={python_literal(param.default)}"
        written.append(stars + naming.parameter(param.name) + default)
    text = "x." * function.has_receiver + names[0]
    if function.role not in (Role.GETTER, Role.SETTER) and not function.constant:
        text += f"({', '.join(written)})"
    named = (p.name for p in function.params if not (p.variadic or p.keywords))
    return Signature(
        name=names[0],
        text=text,
        positions=up_to_variadic(function),
        labels={name: naming.parameter(name) for name in named},
        required=required_names(function),
        aliases=names[1:],
    )
