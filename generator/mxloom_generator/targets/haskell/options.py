"""Template data for the typed records of settings, such as an optimizer's."""

from __future__ import annotations

import math
from dataclasses import dataclass

from mxloom_generator import options
from mxloom_generator.model import Library, ObjectClass, Param
from mxloom_generator.rendering import camel_case, check_distinct
from mxloom_generator.targets.haskell import naming, typemap
from mxloom_generator.targets.haskell.text import markup
from mxloom_generator.typesystem import Category, Named, OptionalOf, Primitive, Type

_OWN_TYPES = {"Built", "Family", "Options", "SomeOptions"}
_OWN_FUNCTIONS = {"create", "encodeOptions", "someOptions"}


@dataclass(frozen=True)
class Setting:
    key: str
    name: str
    doc: str
    held: Type
    """The field's type, less the `Maybe` of an omissible one."""
    required: bool
    omissible: bool
    initial: str
    showable: bool

    @property
    def type(self) -> str:
        return typemap.spell(OptionalOf(self.held) if self.omissible else self.held)

    @property
    def encoder(self) -> str:
        encode = f"encode @{typemap.encoded_as(self.held)}"
        return f"maybe Omitted ({encode})" if self.omissible else encode


@dataclass(frozen=True)
class Record:
    name: str
    defaults: str
    cls: ObjectClass
    root: str
    settings: list[Setting]

    @property
    def required(self) -> list[Setting]:
        return [setting for setting in self.settings if setting.required]


def records(library: Library) -> list[Record]:
    found = {
        cls.name: _record(library, root, cls)
        for root in options.roots(library)
        for cls in options.descendants(library, root)
    }
    names = [
        (name, record.cls.location)
        for record in found.values()
        for name in (record.name, record.defaults, *(each.name for each in record.settings))
    ]
    if found:
        declared = [(each.name, each.location) for each in library.declared_types()]
        check_distinct("Haskell", [*declared, *names], _OWN_TYPES | _OWN_FUNCTIONS)
    return list(found.values())


def unions(library: Library) -> dict[str, list[str]]:
    """The unions that take the records of each family that has some."""
    return {
        root.name: [
            name
            for name in library.unions
            if root in options.roots_in(library, Named(name, Category.UNION))
        ]
        for root in options.roots(library)
        if options.descendants(library, root)
    }


def _record(library: Library, root: ObjectClass, cls: ObjectClass) -> Record:
    assert cls.constructor
    shared = {param.name for param in root.constructor.params} if root.constructor else set()
    settings = [_setting(cls, param, param.name in shared) for param in cls.constructor.params]
    return Record(f"{cls.name}Options", f"{camel_case(cls.name)}Options", cls, root.name, settings)


def _setting(cls: ObjectClass, param: Param, shared: bool) -> Setting:
    """A setting of the whole family can be left out, for a callee such as a module to fill in."""
    initial = naming.local(param.name) if param.required else None if shared else _literal(param)
    held, doc = param.type, markup(param.doc)
    if initial is None and param.default is None and isinstance(held, OptionalOf):
        held = held.item
    if param.default not in (None, ()):
        doc += f" By default @{markup(_literal(param) or naming.constant(param.default))}@."
    return Setting(
        key=param.name,
        name=naming.record_field(cls.name, param.name),
        doc=doc.strip(),
        held=held,
        required=param.required,
        omissible=initial is None,
        initial=initial or "Nothing",
        showable=not typemap.is_function(held),
    )


def _literal(param: Param) -> str | None:
    match param.type:
        case Named(name, Category.ENUM):
            return naming.enum_constructor(name, str(param.default))
        case Primitive.FLOAT if not math.isfinite(float(str(param.default))):
            return None
        case Primitive() if param.type is not Primitive.ANY:
            return naming.constant(param.default)
    return None
