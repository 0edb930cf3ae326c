"""How Perl writes a call."""

from __future__ import annotations

from mxloom_generator.model import Function, Library, Role, Typing
from mxloom_generator.signatures import Signature, required_names, up_to_variadic
from mxloom_generator.targets.perl import text
from mxloom_generator.targets.perl.naming import Names

TYPING = Typing.DYNAMIC


def describe(library: Library, function: Function) -> Signature:
    names = Names(library)
    prefix, spellings = f"{names.route(function.namespace)}->", (function.name, *function.aliases)
    if function.has_receiver:
        prefix = ""
    elif function.owner and function.role is Role.STATIC:
        prefix = f"{names.of_class(function.owner)}->"
    elif function.owner:
        spellings = (function.owner, *library.objects[function.owner].aliases)
    name, *aliases = (prefix + spelling for spelling in spellings)
    arguments = ", ".join(text.arguments(function))
    return Signature(
        name=name,
        text="$x->" * function.has_receiver + name + (arguments and f"({arguments})"),
        positions=up_to_variadic(function),
        labels={param.name: param.name for param in function.params},
        required=required_names(function),
        aliases=aliases,
    )
