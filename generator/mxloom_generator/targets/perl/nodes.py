"""What the templates of packages place: subroutines with their documentation."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain

from mxloom_generator.model import Function, Namespace, ObjectClass, Property, Role
from mxloom_generator.problems import Location
from mxloom_generator.rendering import check_distinct, first_sentence
from mxloom_generator.targets.perl import pod
from mxloom_generator.targets.perl.naming import BRINGS, CALLED_AS, IDIOMS, Names
from mxloom_generator.targets.perl.typemap import documented

# Perl or the support layer gives these a meaning of their own in every package.
_RESERVED = (
    *("can", "isa", "import", "unimport", "DOES", "VERSION", "DESTROY", "AUTOLOAD", "CLONE"),
    *("BEGIN", "CHECK", "END", "INIT", "UNITCHECK"),
)
_RESERVED_IN_CLASSES = (
    *_RESERVED,
    "dispose",
    "BUILD",
    "BUILDARGS",
    "STORABLE_freeze",
    "STORABLE_thaw",
)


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


@dataclass(frozen=True, kw_only=True)
class Package:
    package: str
    location: Location
    summary: str
    doc: str
    subs: tuple[Sub, ...]
    parents: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()
    called_as: str | None = None
    shorthand: str | None = None
    brings: tuple[tuple[str | None, str], ...] = ()
    """Further shorthands, with their packages."""


@dataclass(frozen=True)
class SmallClass:
    package: str
    parent: str | None
    doc: str
    kind: str = ""
    fields: tuple[str, ...] = ()


def class_node(names: Names, cls: ObjectClass) -> Package:
    subs = [_accessor(names, prop) for prop in cls.properties if not prop.getter.support]
    for method in cls.methods:
        if not method.support:
            invocant = names.of_class(cls.name) if method.role is Role.STATIC else "$object"
            subs.append(_function(names, method, invocant))
    if cls.constructor:
        new = _function(names, cls.constructor, names.of_class(cls.name), "new")
        subs.insert(0, replace(new, body=None, result=""))
    has_idioms = names.library.idioms and cls.name in IDIOMS
    idioms = (f"{names.root}::Idioms::{IDIOMS[cls.name]}",) if has_idioms else ()
    parent = names.of_class(cls.parent) if cls.parent else f"{names.root}::Object"
    called = next((method for method in cls.methods if method.call_operator), None)
    return Package(
        package=names.of_class(cls.name),
        location=cls.location,
        summary=first_sentence(cls.doc),
        doc=cls.doc,
        subs=_distinct(subs, _RESERVED_IN_CLASSES),
        parents=(*idioms, parent),
        called_as=CALLED_AS.get(called.key, called.name) if called else None,
    )


def namespace_nodes(names: Names, namespace: Namespace) -> list[Package]:
    """The namespace's package, after those from which it inherits its operators."""
    library, route = names.library, names.route(namespace.name)
    children = [
        each
        for each in library.namespaces.values()
        if each.name and each.name.rpartition(".")[0] == namespace.name
    ]
    classes = [
        cls
        for cls in library.objects.values()
        if cls.namespace == namespace.name or cls.name in namespace.reexports
    ]
    functions = [
        function
        for function in library.functions
        if not function.support
        and (function.namespace == namespace.name or function.key in namespace.reexports)
    ]
    subs = [
        *(_child(names, child, route) for child in children),
        *(_constructor(names, cls, namespace.name) for cls in classes),
        *(_function(names, each, route) for each in functions if not each.operator),
    ]
    operators: dict[str, list[Sub]] = defaultdict(list)
    for function in (each for each in functions if each.operator):
        operators[function.topic].append(_function(names, function, route))
    _distinct([*subs, *chain(*operators.values())], (*_RESERVED, "set_logger"))
    parts = [
        Package(
            package=names.of_operators(namespace.name, topic),
            location=namespace.location,
            summary=f"the operators of the topic {topic}",
            doc=f"These are methods of `{route}`.",
            subs=tuple(own),
        )
        for topic, own in operators.items()
    ]
    whole = Package(
        package=names.of_namespace(namespace.name),
        location=namespace.location,
        summary=first_sentence(namespace.doc or library.doc),
        doc=namespace.doc or library.doc,
        subs=tuple(subs),
        parents=tuple(part.package for part in parts),
        uses=(
            *(names.of_namespace(child.name) for child in children),
            *(names.of_class(cls.name) for cls in classes),
        ),
        shorthand=names.shorthand(namespace.name),
        brings=tuple(
            (names.shorthand(child.name), names.of_namespace(child.name))
            for child in children
            if child.name in BRINGS.get(namespace.name, ())
        ),
    )
    return [*parts, whole]


def errors(names: Names) -> list[SmallClass]:
    kinds = names.library.errors
    return [
        SmallClass(
            names.of_error(error),
            names.of_error(kinds[error.parent]) if error.parent else None,
            error.doc,
            kind=error.kind,
        )
        for error in kinds.values()
    ]


def records(names: Names) -> list[SmallClass]:
    for record in names.library.records.values():
        check_distinct("Perl", ((each.name, each.location) for each in record.fields), _RESERVED)
    return [
        SmallClass(
            names.of_record(record.name),
            names.records,
            record.doc,
            fields=tuple(field.name for field in record.fields),
        )
        for record in names.library.records.values()
    ]


def _function(names: Names, function: Function, invocant: str, name: str | None = None) -> Sub:
    style = "method" if function.has_receiver else "function"
    note = "\n\nA subclass may override it." if function.overridable else ""
    body = f"{names.root}::Internal::Call::{style}( '{function.key}', @_ )"
    return Sub(
        name=name or function.name,
        body=None if names.is_idiom(function.owner, function.name) else body,
        location=function.location,
        usage=pod.usage(f"{invocant}->{name or function.name}", function),
        doc=function.doc + note,
        aliases=names.aliases(function),
        items=tuple(pod.item(names, param) for param in function.params),
        result=pod.result(names, function),
    )


def _accessor(names: Names, prop: Property) -> Sub:
    usages = [f"$object->{prop.name}"] + [f"$object->{prop.name}($value)"] * bool(prop.setter)
    return Sub(
        name=prop.name,
        body=f"{names.root}::Internal::Call::accessor( '{prop.getter.key}', @_ )",
        location=prop.location,
        usage="\n".join(f"    {usage}" for usage in usages),
        doc=prop.doc,
        aliases=tuple(a for a in prop.getter.aliases if not names.is_idiom(prop.getter.owner, a)),
        result=f"It is {pod.code(documented(names, prop.type))}." + prop.getter.view_note,
    )


def _child(names: Names, child: Namespace, route: str) -> Sub:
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


def _constructor(names: Names, cls: ObjectClass, home: str) -> Sub:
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
        usage=pod.usage(callee, cls.constructor) if cls.constructor else f"    {callee}",
        doc=cls.doc,
        aliases=cls.aliases,
        result=result,
    )


def _distinct(subs: list[Sub], reserved: tuple[str, ...]) -> tuple[Sub, ...]:
    spellings = ((name, sub.location) for sub in subs for name in (sub.name, *sub.aliases))
    check_distinct("Perl", spellings, reserved)
    return tuple(subs)
