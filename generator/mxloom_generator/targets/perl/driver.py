"""How the conformance driver reaches each function through the public API."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator import support
from mxloom_generator.model import Function, Role
from mxloom_generator.rendering import OutputFile, Templates
from mxloom_generator.signatures import up_to_variadic
from mxloom_generator.targets.perl import declarations, idioms
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.typesystem import ContextOf, IteratorOf, OptionalOf, Primitive


def render(names: Names, templates: Templates) -> Iterator[OutputFile]:
    served = [each for each in names.library.all_functions() if not each.support]
    yield from support.files(names.library, templates, "driver")
    yield templates.file(
        "conformance/drivers/perl/Driver/Members.pm",
        "driver/members.pm.jinja",
        module="Driver::Members",
        members=[(each.key, _member(names, each)) for each in served],
        errors=declarations.errors(names),
    )


def _member(names: Names, function: Function) -> str:
    name = "new" if function.role is Role.CONSTRUCTOR else function.name
    fields = [f"name => '{name}'"]
    if function.role is Role.FUNCTION:
        fields.append(f"invocant => {names.route(function.namespace)}")
    elif function.owner and not function.has_receiver:
        fields.append(f"invocant => '{names.of_class(function.owner)}'")
    fields += [f"variadic => '{param.name}'" for param in function.params if param.variadic]
    fields += [f"keywords => '{param.name}'" for param in function.params if param.keywords]
    leading = up_to_variadic(function)[:-1]
    if leading and any(param.variadic for param in function.params):
        fields.append(f"leading => [qw({' '.join(leading)})]")
    if texts := [param.name for param in function.params if param.type is Primitive.STRING]:
        fields.append(f"strings => [qw({' '.join(texts)})]")
    if form := idioms.current().forms.get(function.key):
        fields.append(f"form => '{form}'")
    flags = {
        "sets": function.role is Role.SETTER,
        "live": names.library.is_changed_through_view(function),
        "scope": function.returns is Primitive.SCOPE,
        "context": isinstance(function.returns, ContextOf),
        "iterator": isinstance(function.returns, IteratorOf),
        "gives_bytes": function.returns in (Primitive.BYTES, OptionalOf(Primitive.BYTES)),
    }
    return ", ".join(fields + [f"{flag} => 1" for flag, is_set in flags.items() if is_set])
