"""Classes, ready for their templates."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import Function, Library, ObjectClass, Property, Role
from mxloom_generator.rendering import check_distinct, pascal_case
from mxloom_generator.targets.csharp import naming, overloads
from mxloom_generator.targets.csharp.declarations import invocation
from mxloom_generator.targets.csharp.functions import (
    MethodNode,
    call,
    method,
    obsolete,
    result_type,
)
from mxloom_generator.targets.csharp.text import summary
from mxloom_generator.targets.csharp.typemap import declaration, type_of
from mxloom_generator.typesystem import IteratorOf


@dataclass(frozen=True)
class PropertyNode:
    doc: str
    signature: str
    getter: str
    setter: str | None


@dataclass(frozen=True)
class ClassNode:
    name: str
    wrapper: str
    """The class of its instances. An interface has one for objects whose class the spec lacks."""
    folder: str
    doc: str
    id: int
    base: str
    sealed: bool
    constructor: MethodNode | None
    properties: list[PropertyNode]
    methods: list[MethodNode]
    hooks: list[str]
    enumeration: tuple[str, str] | None
    """The type of its items and the method that gives them, if it can be enumerated."""


def _property(declared: Property) -> PropertyNode:
    modifier = "virtual " * declared.getter.overridable
    type_, getter = result_type(declared.getter), call(declared.getter, [])
    if type_ != type_of(declared.type):
        getter = f'{type_.removesuffix("?")}.Of(this, "{declared.getter.key}")'
        getter += "!" * (not type_.endswith("?"))
    return PropertyNode(
        doc="\n".join([summary(declared.doc, 4), *obsolete(declared.getter)]),
        signature=f"public {modifier}{type_} {naming.member(declared.name)}",
        getter=getter,
        setter=call(declared.setter, ["value"]) if declared.setter else None,
    )


def _hook(owner: str, function: Function) -> str:
    name = naming.member(function.name)
    body = f"(({owner})self).{name}"
    if function.role is Role.GETTER:
        name = f"get_{name}"
    else:
        body = invocation(body, [declaration(p)[0] for p in function.params], function.returns)
    body = body.replace("\n", "\n    ")
    return f'new(typeof({owner}), "{function.member}", "{name}", (self, args) =>\n    {body})'


def class_node(library: Library, cls: ObjectClass) -> ClassNode:
    name = naming.type_name(cls.name)
    cls = library.with_interface_members(cls)
    properties = [each for each in cls.properties if not each.getter.support]
    methods = [each for each in cls.methods if not each.support]
    named = [(naming.member(each.name), each.location) for each in properties]
    named += [(own, each.location) for each in methods for own in overloads.names(each)]
    check_distinct("C#", named, {name, *naming.RESERVED_MEMBERS})
    enumerations = (
        (type_of(each.returns.item), naming.function_name(each))
        for each in methods
        if each.iterates and isinstance(each.returns, IteratorOf)
    )
    enumeration = next(enumerations, None)
    bases = [cls.parent or "RuntimeObject"] * (not cls.is_interface) + [*cls.interfaces]
    bases = [*map(naming.type_name, bases), *["IDisposable"] * cls.is_interface]
    bases += [f"IEnumerable<{enumeration[0]}>"] if enumeration else []
    has_children = len(library.family(cls.name)) > 1
    return ClassNode(
        name=name,
        folder=f"Classes/{pascal_case(cls.topic)}",
        doc=summary(cls.doc, 0),
        id=cls.id,
        base=", ".join(bases),
        wrapper=f"Unlisted{cls.name}" if cls.is_interface else name,
        enumeration=enumeration,
        sealed=not (cls.extensible or has_children),
        constructor=method(library, cls.constructor) if cls.constructor else None,
        properties=list(map(_property, properties)),
        methods=overloads.all_forms(library, methods),
        hooks=[_hook(name, function) for function in cls.functions() if function.overridable],
    )
