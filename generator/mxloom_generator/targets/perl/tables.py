"""The spec as rows of the tables that the support layer reads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from mxloom_generator.model import Callback, Function, Library, Param
from mxloom_generator.rendering import pascal_case
from mxloom_generator.targets.perl import idioms
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.perl.typemap import literal, notation
from mxloom_generator.typesystem import Category, MapOf, Named, Primitive, Type


@dataclass(frozen=True)
class ClassRow:
    package: str
    id: int
    fields: tuple[str, ...]
    overridable: tuple[tuple[str, str], ...]


def signatures(library: Library, support_code: str) -> dict[str, list[tuple[str, str]]]:
    """By topic. A function for bindings' own use is left out unless this one's code names it."""
    rows = defaultdict(list)
    for function in library.all_functions():
        if function.support and f"'{function.key.removesuffix('=')}'" not in support_code:
            continue
        rows[pascal_case(function.topic)].append((function.key, _signature(function)))
    return dict(sorted(rows.items()))


def types(names: Names) -> list[tuple[str, str]]:
    library = names.library
    rows = [
        (enum.name, f"kind => 'enum', values => {literal(enum.values)}")
        for enum in library.enums.values()
    ]
    rows += [
        (union.name, f"kind => 'union', {_parts(union.alternatives)}")
        for union in library.unions.values()
    ]
    rows += [
        (
            record.name,
            f"kind => 'record', package => '{names.of_record(record.name)}', "
            f"fields => {literal(tuple(field.name for field in record.fields))}, "
            + _parts(field.type for field in record.fields),
        )
        for record in library.records.values()
    ]
    rows += [(callback.name, _callback(callback)) for callback in library.callbacks.values()]
    rows += [
        (name, f"kind => 'object', package => '{names.of_class(name)}'") for name in library.objects
    ]
    return rows


def with_settable_properties(library: Library) -> list[str]:
    """The types whose values may have a property that can be set."""
    owners = [cls.name for cls in library.objects.values() if any(p.setter for p in cls.properties)]
    related = {name for owner in owners for name in library.family(owner)}
    return sorted(related | {cls.name for owner in owners for cls in library.lineage(owner)})


def classes(names: Names) -> list[ClassRow]:
    rows = []
    for cls in names.library.objects.values():
        fields = [f"constructor => '{cls.constructor.key}'"] if cls.constructor else []
        fields += ["extensible  => 1"] * cls.extensible
        overridable = tuple(
            (function.member, literal((function.key, *names.override_names(function))))
            for function in cls.functions()
            if function.overridable
        )
        rows.append(ClassRow(names.of_class(cls.name), cls.id, tuple(fields), overridable))
    return rows


def _signature(function: Function) -> str:
    is_scope = function.returns is Primitive.SCOPE
    returns = notation(function.returns) if function.returns and not is_scope else None
    flags = {
        "scope": is_scope,
        "located": function.located,
        "spread": function.spread,
        "view": function.returns_view,
        "live": function.returns_view and function.live,
        "takes_lengths": function.key in idioms.current().takes_lengths,
    }
    params = " ".join(map(_param, function.params))
    return literal((params, returns, *(flag for flag, is_set in flags.items() if is_set)))


def _param(param: Param) -> str:
    sigil = "@" if param.variadic else "%" if param.keywords else ""
    return f"{sigil}{param.name}:{notation(param.type)}{'' if param.required else '='}"


def _parts(parts: Iterable[Type]) -> str:
    return f"parts => {literal(tuple(map(notation, parts)))}"


def _callback(callback: Callback) -> str:
    fields = ["kind => 'callback'", _parts(param.type for param in callback.params)]
    if callback.returns:
        fields.append(f"returns => '{notation(callback.returns)}'")
    match callback.params, callback.returns:
        # It makes an object from settings, as the constructor of a class does.
        case (Param(type=MapOf()),), Named(category=Category.OBJECT):
            fields.append("is_factory => 1")
    return ", ".join(fields)
