"""How the conformance driver reaches each function through the public API."""

from __future__ import annotations

from mxloom_generator.model import Function, Role
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.perl.results import form_of
from mxloom_generator.typesystem import OptionalOf, Primitive


def members(names: Names) -> list[tuple[str, str]]:
    return [
        (function.key, _member(names, function))
        for function in names.library.all_functions()
        if not function.support
    ]


def _member(names: Names, function: Function) -> str:
    name = "new" if function.role is Role.CONSTRUCTOR else function.name
    fields = [f"name => '{name}'"]
    if function.role is Role.FUNCTION:
        fields.append(f"invocant => {names.route(function.namespace)}")
    elif function.owner and not function.has_receiver:
        fields.append(f"invocant => '{names.of_class(function.owner)}'")
    fields += [f"variadic => '{param.name}'" for param in function.params if param.variadic]
    fields += [f"keywords => '{param.name}'" for param in function.params if param.keywords]
    if texts := [param.name for param in function.params if param.type is Primitive.STRING]:
        fields.append(f"strings => [qw({' '.join(texts)})]")
    if form := form_of(names.library, function):
        fields.append(f"form => '{form}'")
    flags = {
        "sets": function.role is Role.SETTER,
        "live": names.library.is_changed_through_view(function),
        "scope": function.returns is Primitive.SCOPE,
        "gives_bytes": function.returns in (Primitive.BYTES, OptionalOf(Primitive.BYTES)),
    }
    return ", ".join(fields + [f"{flag} => 1" for flag, is_set in flags.items() if is_set])
