"""Records, delegates and unions, ready for their templates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mxloom_generator.model import Callback, Library, Record, Union
from mxloom_generator.rendering import check_distinct
from mxloom_generator.targets.csharp import naming, options
from mxloom_generator.targets.csharp.text import summary
from mxloom_generator.targets.csharp.typemap import concrete, encodable, is_array, literal, type_of
from mxloom_generator.typesystem import Category, ListOf, MapOf, Named, TupleOf, Type

_ACCESSORS = {
    "bool": "Boolean",
    "byte[]": "Bytes",
    "double": "Double",
    "long": "Int64",
    "string": "String",
}


@dataclass(frozen=True)
class RecordNode:
    name: str
    doc: str
    parameters: str
    fields: str


@dataclass(frozen=True)
class CallbackNode:
    name: str
    doc: str
    signature: str
    adapter: str


@dataclass(frozen=True)
class Alternative:
    sources: list[str]
    accessor: str
    result: str
    interface: str | None = None


@dataclass(frozen=True)
class UnionNode:
    name: str
    doc: str
    alternatives: list[Alternative]
    item: str | None
    """What a collection expression holds, if it can stand for this union."""
    holds_arrays: bool
    options: list[str]


def record(declared: Record) -> RecordNode:
    names = [naming.member(field.name) for field in declared.fields]
    places = (field.location for field in declared.fields)
    reserved = {declared.name, "Clone", "Deconstruct", *naming.RESERVED_MEMBERS}
    check_distinct("C#", zip(names, places, strict=True), reserved)
    defaults = [None if f.required else literal(f.default, f.type) for f in declared.fields]
    parameters = [
        f"{type_of(field.type)} {names[i]}" + (f" = {defaults[i]}" if all(defaults[i:]) else "")
        for i, field in enumerate(declared.fields)
    ]
    doc = summary(declared.doc, 0)
    values = [encodable(names[i], field.type) for i, field in enumerate(declared.fields)]
    return RecordNode(declared.name, doc, ",\n    ".join(parameters), ", ".join(values))


def invocation(callee: str, types: Sequence[str], returns: Type | None) -> str:
    """The body of a lambda that calls host code with what the runtime sent in `args`."""
    arguments = [f"Values.To<{type_}>(args[{i}])" for i, type_ in enumerate(types)]
    spread = "".join(f"\n    {argument}," for argument in arguments).removesuffix(",")
    call = f"{callee}({spread if len(arguments) > 1 else ''.join(arguments)})"
    return encodable(call, returns) if returns else f"Values.Nothing(() => {call})"


def callback(declared: Callback) -> CallbackNode:
    parameters = ", ".join(f"{type_of(p.type)} {naming.parameter(p.name)}" for p in declared.params)
    if len(parameters) > 70:
        parameters = "".join(
            f"\n    {type_of(p.type)} {naming.parameter(p.name)}," for p in declared.params
        )[:-1]
    return CallbackNode(
        name=declared.name,
        doc=summary(declared.doc, 0),
        signature=f"{type_of(declared.returns)} {declared.name}({parameters})",
        adapter=invocation(
            "function", [type_of(p.type) for p in declared.params], declared.returns
        ),
    )


def _alternative(type_: Type) -> Alternative:
    source = concrete(type_)
    match type_:
        case ListOf(item):
            accessor = "NestedList" if isinstance(item, ListOf) else "List"
            return Alternative([source, f"List<{concrete(item)}>"], accessor, type_of(type_))
        case MapOf():
            return Alternative([source], "Dictionary", type_of(type_))
        case TupleOf():
            return Alternative([source], "Tuple", source)
    if is_array(type_):
        return Alternative([source], "Array", source)
    return Alternative([source], _ACCESSORS.get(source, source), source)


def _with_implementers(library: Library, declared: Union) -> list[Alternative]:
    """C# has no conversion from an interface, so each class that implements one gets its own."""
    classes = [library.objects.get(str(each)) for each in declared.alternatives]
    taken = {cls.name for cls in classes if cls}
    alternatives = []
    for type_, cls in zip(declared.alternatives, classes, strict=True):
        alternative = _alternative(type_)
        if cls and cls.is_interface:
            own = (each for each in library.objects.values() if cls.name in each.interfaces)
            names = [each.name for each in own if each.name not in taken]
            taken.update(names)
            sources = list(map(naming.type_name, names))
            alternative = Alternative(sources, cls.name, alternative.result, alternative.result)
        alternatives.append(alternative)
    return alternatives


def union(library: Library, declared: Union) -> UnionNode:
    items = [concrete(t.item) for t in declared.alternatives if isinstance(t, ListOf)]
    alternatives = _with_implementers(library, declared)
    check_distinct("C#", ((f"As{each.accessor}", declared.location) for each in alternatives))
    return UnionNode(
        name=declared.name,
        doc=summary(declared.doc, 0),
        alternatives=alternatives,
        item=items[0] if items else None,
        holds_arrays=any(map(is_array, declared.alternatives)),
        options=options.accepted_by(library, Named(declared.name, Category.UNION)),
    )
