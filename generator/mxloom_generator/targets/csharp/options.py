"""Typed records of the settings of a class that is chosen from a family, such as an optimizer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator.model import Library, ObjectClass, Param
from mxloom_generator.options import descendants, roots, roots_in
from mxloom_generator.problems import Location
from mxloom_generator.rendering import check_distinct
from mxloom_generator.targets.csharp import naming
from mxloom_generator.targets.csharp.text import summary
from mxloom_generator.targets.csharp.typemap import declaration
from mxloom_generator.typesystem import Type

_RESERVED = {"ClassName", "Clone", "Create", "Build", "Settings", *naming.RESERVED_MEMBERS}


@dataclass(frozen=True)
class Setting:
    key: str
    name: str
    doc: str
    declaration: str
    argument: str


@dataclass(frozen=True)
class OptionsNode:
    name: str
    cls: str
    spec_name: str
    settings: list[Setting]


def record_name(cls: str) -> str:
    return f"{naming.type_name(cls)}Options"


def type_names(library: Library) -> Iterator[tuple[str, Location]]:
    for root in roots(library):
        yield from ((record_name(c.name), c.location) for c in (root, *descendants(library, root)))


def accepted_by(library: Library, type_: Type) -> list[str]:
    """The base records that convert to a union."""
    return [record_name(root.name) for root in roots_in(library, type_)]


def records(library: Library, root: ObjectClass) -> Iterator[OptionsNode]:
    for cls in descendants(library, root):
        assert cls.constructor
        params = cls.constructor.params
        named = ((naming.member(param.name), param.location) for param in params)
        check_distinct("C#", named, {record_name(cls.name), *_RESERVED})
        settings = list(map(_setting, params))
        yield OptionsNode(record_name(cls.name), naming.type_name(cls.name), cls.name, settings)


def _setting(param: Param) -> Setting:
    name = naming.member(param.name)
    type_, default = declaration(param)
    text = param.doc or f"The constructor's `{naming.parameter(param.name).removeprefix('@')}`."
    if param.default is not None:
        text += f" By default `{json.dumps(param.default)}`."
    declared = f"required {type_}" if default is None else f"{type_.removesuffix('?')}?"
    value = name if default in (None, "null") else f"{name} ?? {default}"
    if param.variadic:
        value = f"[.. {name} ?? []]"
    return Setting(
        key=param.name,
        name=name,
        doc=summary(text, 4),
        declaration=f"public {declared} {name} {{ get; init; }}",
        argument=f"{naming.parameter(param.name)}: {value}",
    )
