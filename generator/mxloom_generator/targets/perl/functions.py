"""Subroutines with their documentation, ready for their templates."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import Function, Namespace, ObjectClass, Property, Role
from mxloom_generator.problems import Location
from mxloom_generator.targets.perl import text
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.perl.typemap import documented


@dataclass(frozen=True, kw_only=True)
class Sub:
    name: str
    body: str | None
    """None if the subroutine is inherited, and only documented here."""
    location: Location
    usage: str
    doc: str
    aliases: tuple[str, ...] = ()
    items: tuple[tuple[str, str], ...] = ()
    result: str = ""


def function_sub(names: Names, function: Function, invocant: str, name: str | None = None) -> Sub:
    style = "method" if function.has_receiver else "function"
    note = "\n\nA subclass may override it." if function.overridable else ""
    body = f"{names.root}::Internal::Call::{style}( '{function.key}', @_ )"
    return Sub(
        name=name or function.name,
        body=None if names.is_idiom(function.owner, function.name) else body,
        location=function.location,
        usage=text.usage(f"{invocant}->{name or function.name}", function),
        doc=function.doc + note,
        aliases=names.aliases(function),
        items=tuple(text.item(names, param) for param in function.params),
        result=text.result(names, function),
    )


def accessor_sub(names: Names, prop: Property) -> Sub:
    usages = [f"$object->{prop.name}"] + [f"$object->{prop.name}($value)"] * bool(prop.setter)
    return Sub(
        name=prop.name,
        body=f"{names.root}::Internal::Call::accessor( '{prop.getter.key}', @_ )",
        location=prop.location,
        usage="\n".join(f"    {usage}" for usage in usages),
        doc=prop.doc,
        aliases=tuple(a for a in prop.getter.aliases if not names.is_idiom(prop.getter.owner, a)),
        result=f"It is {text.code(documented(names, prop.type))}." + prop.getter.view_note,
    )


def namespace_sub(names: Names, child: Namespace, route: str) -> Sub:
    name, package = child.name.rpartition(".")[2], names.of_namespace(child.name)
    return Sub(
        name=name,
        body=f"'{package}'",
        location=child.location,
        usage=f"    {route}->{name}",
        doc=child.doc,
        aliases=child.aliases,
        result=f"See L<{package}>.",
    )


def constructor_sub(names: Names, cls: ObjectClass, home: str) -> Sub:
    route = names.route(home)
    package = names.of_class(cls.name)
    body, result = f"'{package}'", f"Gives the name of L<{package}>."
    if cls.constructor:
        body, result = f"'{package}'->new( @_[ 1 .. $#_ ] )", f"Constructs an L<{package}>."
        has_statics = any(method.role is Role.STATIC for method in cls.methods)
        if has_statics and any(param.required for param in cls.constructor.params):
            body = f"@_ > 1 ? {body} : '{package}'"
            result += " Without arguments it gives the class, for its class methods."
        elif package == f"{names.of_namespace(home)}::{cls.name}":
            # Perl reads `Package::Class->new` as a call of this subroutine, without an invocant.
            body = f"@_ ? {body} : '{package}'"
    callee = f"{route}->{cls.name}"
    return Sub(
        name=cls.name,
        body=body,
        location=cls.location,
        usage=text.usage(callee, cls.constructor) if cls.constructor else f"    {callee}",
        doc=cls.doc,
        aliases=cls.aliases,
        result=result,
    )
