"""Reads functions and classes."""

from __future__ import annotations

import keyword
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace

from mxloom_generator.loader.documents import Table
from mxloom_generator.loader.reader import Reader
from mxloom_generator.model import Function, ObjectClass, Param, Property, Role, Typing
from mxloom_generator.problems import Location, suggestion
from mxloom_generator.typesystem import Category, Named, container_in

_FLAGS = (
    *("support", "overridable", "call_operator", "mutates", "located", "spread", "live"),
    *("long_running", "reads_file", "writes_file", "closes"),
)


@dataclass(frozen=True)
class Home:
    """Where a member is declared."""

    topic: str
    namespace: str
    owner: str | None = None

    def key(self, name: str) -> str:
        return ".".join(filter(None, (self.owner or self.namespace, name)))


def read_function(
    reader: Reader, home: Home, role: Role, name: str, entry: Table, location: Location
) -> Function:
    deprecated = entry.get("deprecated")
    return Function(
        name=entry.get("spelled", name),
        doc=f"{entry.get('doc', '').strip()}{f' Deprecated: {deprecated}' if deprecated else ''}",
        deprecated=deprecated,
        location=location,
        key=home.key(name),
        role=role,
        namespace=home.namespace,
        topic=home.topic,
        owner=home.owner,
        params=reader.params(entry),
        returns=reader.returns(entry),
        runtime=entry.get("runtime", name + "_" * keyword.iskeyword(name)),
        aliases=tuple(entry.get("aliases", ())),
        typing=Typing(entry["typing"]) if "typing" in entry else None,
        **{flag: entry.get(flag, False) for flag in _FLAGS},
    )


def read_constant(
    reader: Reader, home: Home, name: str, entry: Table, location: Location
) -> Function:
    function = read_function(reader, home, Role.FUNCTION, name, entry, location)
    return replace(function, constant=True, returns=reader.type(entry["type"], location))


def read_object(
    reader: Reader, home: Home, entry: Table, location: Location, parent: ObjectClass | None
) -> ObjectClass:
    assert home.owner
    constructor = _constructor(reader, home, entry, parent) if "constructor" in entry else None
    properties = [_property(reader, home, *found) for found in entry.entries("properties")]
    properties += _attributes(reader, entry, constructor)
    return ObjectClass(
        name=home.owner,
        doc=entry["doc"].strip(),
        location=location,
        namespace=home.namespace,
        topic=home.topic,
        runtime=entry.get("runtime", ""),
        interfaces=tuple(entry.get("implements", ())),
        aliases=tuple(entry.get("aliases", ())),
        parent=parent.name if parent else None,
        extensible="constructor" in entry
        and entry.get("extensible", bool(parent and parent.extensible)),
        copyable=entry.get("copyable", bool(parent and parent.copyable)),
        options=entry.get("options", False),
        helpers=tuple(entry.get("helpers", ())),
        constructor=constructor,
        properties=tuple(_beside(entry.get("methods", ()), each) for each in properties),
        methods=tuple(
            read_function(
                reader, home, Role.STATIC if method.get("static") else Role.METHOD, name, method, at
            )
            for name, method, at in entry.entries("methods")
        ),
    )


def _constructor(reader: Reader, home: Home, cls: Table, parent: ObjectClass | None) -> Function:
    assert home.owner
    entry, location = cls["constructor"], cls.at("constructor")
    function = read_function(reader, home, Role.CONSTRUCTOR, "new", entry, location)
    params = function.params
    if entry.get("inherits"):
        if parent and parent.constructor:
            own = {param.name for param in params}
            params += tuple(p for p in parent.constructor.params if p.name not in own)
        else:
            cause = "'inherits' needs a parent class that has a constructor"
            reader.complain(location, f"{cause}; add `extends`, or remove the key")
    return replace(
        function,
        doc=function.doc if "doc" in entry else cls["doc"].strip() + function.doc,
        params=params,
        returns=Named(home.owner, Category.OBJECT),
    )


def _property(reader: Reader, home: Home, name: str, entry: Table, location: Location) -> Property:
    type_ = reader.type(entry["type"], location)
    getter = replace(read_function(reader, home, Role.GETTER, name, entry, location), returns=type_)
    if getter.live and not container_in(type_):
        reader.complain(
            location, f"only a list or a map can be live, not {type_}; write `settable`"
        )
    value = Param(
        name="value",
        doc="",
        location=location,
        type=type_,
        minimum=entry.get("min"),
        maximum=entry.get("max"),
    )
    return _with_accessors(getter, value if entry.get("settable") or getter.live else None)


def _attributes(reader: Reader, cls: Table, constructor: Function | None) -> Iterator[Property]:
    """A settable property for each constructor parameter that the class lists."""
    params = {param.name: param for param in (constructor.params if constructor else ())}
    for name in cls.get("attributes", ()):
        if not constructor or name not in params:
            cause = f"the constructor has no parameter '{name}'{suggestion(name, params)}"
            reader.complain(cls.at("attributes"), cause)
            continue
        param = params[name]
        getter = replace(
            constructor,
            name=name,
            doc=param.doc or f"The constructor's `{name}`.",
            location=cls.at("attributes"),
            key=f"{constructor.owner}.{name}",
            role=Role.GETTER,
            params=(),
            deprecated=None,
            returns=param.type,
            runtime=name + "_" * keyword.iskeyword(name),
            live=container_in(param.type) is not None,
        )
        value = replace(param, name="value", doc="", required=True, default=None)
        yield _with_accessors(getter, replace(value, variadic=False, keywords=False))


def _beside(methods: Container[str], prop: Property) -> Property:
    if not prop.setter or f"set_{prop.name}" not in methods:
        return prop
    return replace(prop, setter=replace(prop.setter, has_namesake=True))


def _with_accessors(getter: Function, value: Param | None) -> Property:
    assert getter.returns
    setter = replace(
        getter,
        key=f"{getter.key}=",
        role=Role.SETTER,
        params=(value,) if value else (),
        returns=None,
        overridable=False,
        mutates=True,
    )
    return Property(
        name=getter.name,
        doc=getter.doc,
        location=getter.location,
        type=getter.returns,
        getter=getter,
        setter=setter if value else None,
    )
