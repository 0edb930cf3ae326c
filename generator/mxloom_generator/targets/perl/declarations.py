"""The packages of classes, namespaces, errors and records, ready for their templates."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import chain

from mxloom_generator.model import Namespace, ObjectClass, Role
from mxloom_generator.problems import Location
from mxloom_generator.rendering import check_distinct, first_sentence
from mxloom_generator.targets.perl import idioms
from mxloom_generator.targets.perl.functions import (
    Sub,
    accessor_sub,
    constructor_sub,
    function_sub,
    namespace_sub,
)
from mxloom_generator.targets.perl.naming import Names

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
    subs = [accessor_sub(names, prop) for prop in cls.properties if not prop.getter.support]
    for method in cls.methods:
        if not method.support:
            invocant = names.of_class(cls.name) if method.role is Role.STATIC else "$object"
            subs.append(function_sub(names, method, invocant))
    if cls.constructor:
        new = function_sub(names, cls.constructor, names.of_class(cls.name), "new")
        subs.insert(0, replace(new, body=None, result=""))
    mixin = idioms.current().mixins.get(cls.name)
    mixins = (f"{names.root}::Idioms::{mixin}",) if mixin else ()
    parent = names.of_class(cls.parent) if cls.parent else f"{names.root}::Object"
    called = next((method for method in cls.methods if method.call_operator), None)
    return Package(
        package=names.of_class(cls.name),
        location=cls.location,
        summary=first_sentence(cls.doc),
        doc=cls.doc,
        subs=_distinct(subs, _RESERVED_IN_CLASSES),
        parents=(*mixins, parent, *map(names.of_class, cls.interfaces)),
        called_as=idioms.current().called_as.get(called.key, called.name) if called else None,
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
        *(namespace_sub(names, child, route) for child in children),
        *(constructor_sub(names, cls, namespace.name) for cls in classes),
        *(function_sub(names, each, route) for each in functions if not each.operator),
    ]
    operators: dict[str, list[Sub]] = defaultdict(list)
    for function in (each for each in functions if each.operator):
        operators[function.topic].append(function_sub(names, function, route))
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
            if child.name in idioms.current().brings.get(namespace.name, ())
        ),
    )
    return [*parts, whole]


def errors(names: Names) -> list[SmallClass]:
    kinds = names.library.errors
    for error in kinds.values():
        named = ((field.name, field.location) for field in error.fields)
        check_distinct("Perl", named, (*_RESERVED, "kind", "message", "throw"))
    return [
        SmallClass(
            names.of_error(error),
            names.of_error(kinds[error.parent]) if error.parent else None,
            error.doc,
            kind=error.kind,
            fields=tuple(field.name for field in error.fields),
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


def _distinct(subs: list[Sub], reserved: tuple[str, ...]) -> tuple[Sub, ...]:
    spellings = ((name, sub.location) for sub in subs for name in (sub.name, *sub.aliases))
    check_distinct("Perl", spellings, reserved)
    return tuple(subs)
