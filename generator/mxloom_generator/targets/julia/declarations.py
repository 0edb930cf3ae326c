"""Types, properties and the descriptions of their ABI conversions, ready to render."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from mxloom_generator.model import ErrorKind, Function, ObjectClass, Param, Property, Record
from mxloom_generator.targets.julia import naming
from mxloom_generator.targets.julia.arrays import is_array, is_array_root
from mxloom_generator.targets.julia.functions import call_expression, warning
from mxloom_generator.targets.julia.text import bullet, listed, paragraph
from mxloom_generator.targets.julia.typemap import TypeMap, tuple_literal
from mxloom_generator.typesystem import Category, Named, Type, container_in, walk

_VIEWS = {"Vector": "ListView", "Dict": "MapView"}
_DOCUMENTED = {"Vector": "AbstractVector", "Dict": "AbstractDict"}


@dataclass(frozen=True)
class TypeNode:
    """A class or a kind of error. It is abstract if `concrete` is another name."""

    name: str
    concrete: str
    parent: str
    key: str
    """What stands for it in the ABI."""
    sections: list[str]
    parameters: str = ""
    """The type parameters of an array."""
    fields: Sequence[tuple[str, str]] = ()
    """An error's, with their types."""
    members: Sequence[str] = ()
    """The types whose union an interface is."""


@dataclass(frozen=True)
class RecordNode:
    name: str
    doc: str
    fields: list[tuple[str, str]]
    """Each one's name, and its type with its default."""
    renamed: list[tuple[str, str]]
    """Julia's name and the spec's, where they differ."""


@dataclass(frozen=True)
class PropertiesNode:
    owner: str
    parent: str
    receiver: str
    names: str
    getters: list[tuple[str, list[str]]]
    setters: list[tuple[str, list[str]]]


def error_node(types: TypeMap, error: ErrorKind) -> TypeNode:
    errors = types.library.errors
    is_parent = any(other.parent == error.kind for other in errors.values())
    concrete = f"Plain{error.name}" if is_parent else error.name
    parent = errors[error.parent].name if error.parent else "Exception"
    fields = [(naming.parameter_name(f), _field_type(types, f.type, ())) for f in error.fields]
    doc = [paragraph(error.doc)]
    return TypeNode(error.name, concrete, parent, f'"{error.kind}"', doc, fields=fields)


def _field_type(types: TypeMap, type_: Type, declared: Collection[str]) -> str:
    """A struct can name only the records that are declared by then."""
    written = types.result(type_)
    later = {naming.type_name(name) for name in types.library.records if name not in declared}
    later |= set() if declared else {"Dimension"}
    return "Any" if later.intersection(re.findall(r"\w+", written)) else written


def class_node(types: TypeMap, cls: ObjectClass) -> TypeNode:
    sections = [paragraph(cls.doc)]
    if cls.properties:
        lines = [
            bullet(
                f"{naming.function_name(prop.getter)}::{_property_type(types, prop, _DOCUMENTED)}",
                prop.doc + (" Settable." if prop.setter else "") + prop.getter.view_note,
            )
            for prop in cls.properties
        ]
        sections.append("\n".join(["# Properties", *lines]))
    concrete = naming.concrete_name(types.library, cls.name)
    if cls.is_interface:
        direct = (c.name for c in types.library.objects.values() if cls.name in c.interfaces)
        members = [*map(naming.type_name, direct), concrete]
        name = naming.type_name(cls.name)
        return TypeNode(name, concrete, "", str(cls.id), sections, members=members)
    parameters = "{T,N}" * is_array(types.library, cls.name)
    root = "RuntimeArray" if parameters else "OrdinaryObject"
    parent = naming.type_name(cls.parent) if cls.parent else root
    return TypeNode(naming.type_name(cls.name), concrete, parent, str(cls.id), sections, parameters)


def array_roots(types: TypeMap) -> dict[str, str]:
    """The spec's name of each root class of arrays, by its name in Julia."""
    classes = filter(is_array_root, types.library.objects.values())
    return {naming.type_name(cls.name): cls.name for cls in classes}


def record_node(types: TypeMap, record: Record, earlier: Sequence[Record]) -> RecordNode:
    fields, renamed, declared = [], [], [each.name for each in (*earlier, record)]
    for field in record.fields:
        name = naming.parameter_name(field)
        default = "" if field.required else f" = {types.literal(field.type, field.default)}"
        fields.append((name, _field_type(types, field.type, declared) + default))
        renamed += [(name, field.name)] * (name != field.name)
    return RecordNode(naming.type_name(record.name), paragraph(record.doc), fields, renamed)


def _property_type(types: TypeMap, prop: Property, views: Mapping[str, str]) -> str:
    """`views` has what replaces the outermost `Vector` or `Dict`."""
    written = types.result(prop.type)
    if not prop.getter.returns_view:
        return written
    return re.sub(r"\b(Vector|Dict)\b", lambda found: views[found[0]], written, count=1)


def _getter(types: TypeMap, prop: Property, receiver: str) -> str:
    assertion = f"::{_property_type(types, prop, _VIEWS)}"
    if not (container := container_in(prop.type)):
        return call_expression(types, prop.getter, [receiver], assertion)
    items = [
        types.crossing(container),
        f'"{prop.getter.key}"',
        receiver,
        str(prop.getter.live).lower(),
    ]
    return listed("property_view(", items, f"){assertion}", 11)


def properties_node(types: TypeMap, cls: ObjectClass) -> PropertiesNode:
    receiver = naming.receiver_name(cls.name)
    getters, setters = [], []
    for prop in cls.properties:
        name = naming.function_name(prop.getter)
        getters.append((name, [*warning(prop.getter), f"return {_getter(types, prop, receiver)}"]))
        if prop.setter:
            setter = replace(prop.setter, params=(replace(prop.setter.params[0], name="value"),))
            setters.append((name, [*warning(setter), call_expression(types, setter, [receiver])]))
    names = listed("(", [f":{name}" for name, _ in getters] + ["inherited..."], ")", 11)
    owner = (
        naming.concrete_name(types.library, cls.name)
        if cls.is_interface
        else naming.type_name(cls.name)
    )
    parent = naming.type_name(cls.parent) if cls.parent else "RuntimeObject"
    return PropertiesNode(owner, parent, receiver, names, getters, setters)


def crossing_constants(types: TypeMap) -> list[str]:
    """A constant for each union, record and callback, after those that it refers to."""
    library = types.library
    # A record that holds itself gets its fields once every constant is there.
    recursive = [
        name for name in library.records if library.is_recursive(Named(name, Category.RECORD))
    ]
    done = {
        name: f"const {naming.constant_name(name)} = RecordOf({naming.type_name(name)})"
        for name in recursive
    }

    def visit(named: Named) -> None:
        if named.name in done or named.category in (Category.ENUM, Category.OBJECT):
            return
        inner: list[Type]
        if named.category is Category.UNION:
            inner = list(library.unions[named.name].alternatives)
            kind, items = "OneOf", list(map(types.crossing, inner))
        elif named.category is Category.RECORD:
            inner = [field.type for field in library.records[named.name].fields]
            kind, items = "RecordOf", [naming.type_name(named.name), *map(types.crossing, inner)]
        else:
            callback = library.callbacks[named.name]
            inner = [param.type for param in callback.params]
            inner += [callback.returns] if callback.returns else []
            kind, items = "Signature", _signature(types, callback.params, callback.returns)
        for part in (part for type_ in inner for part in walk(type_)):
            if isinstance(part, Named):
                visit(part)
        done[named.name] = listed(f"const {naming.constant_name(named.name)} = {kind}(", items, ")")

    for category, names in (
        (Category.UNION, library.unions),
        (Category.RECORD, library.records),
        (Category.CALLBACK, library.callbacks),
    ):
        for name in names:
            visit(Named(name, category))
    filled = [
        listed(
            f"push!({naming.constant_name(name)}.fields, ",
            _crossings(types, library.records[name].fields),
            ")",
        )
        for name in recursive
    ]
    filled += [
        listed(f'ERROR_FIELDS["{kind}"] = Any[', _crossings(types, error.fields), "]")
        for kind, error in library.errors.items()
        if error.fields
    ]
    return [*done.values(), *filled]


def _crossings(types: TypeMap, fields: Sequence[Param]) -> list[str]:
    return [types.crossing(field.type) for field in fields]


def override_table(types: TypeMap, cls: ObjectClass) -> str:
    """The methods that a class's constructor lets functions replace."""

    def entry(method: Function) -> str:
        signature = listed("Signature(", _signature(types, method.params, method.returns), ")", 8)
        key = f":{naming.override_keyword(types.library, method)}"
        return listed(f"{key} => Overridable(", [f'"{method.member}"', signature], ")", 5)

    opening = f"const {naming.constant_name(cls.name)}_METHODS = Dict("
    return listed(opening, list(map(entry, types.library.overridable(cls.name))), ")")


def _signature(types: TypeMap, params: tuple[Param, ...], returns: Type | None) -> list[str]:
    crossings = [types.crossing(param.type) for param in params]
    taken = listed("(", crossings, ")", 12) if len(crossings) > 1 else tuple_literal(crossings)
    return [taken, types.crossing(returns) if returns else "Nothing"]
