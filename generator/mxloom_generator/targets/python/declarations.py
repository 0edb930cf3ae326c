"""Classes, records and the modules that hold them, ready for their templates."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mxloom_generator.model import ErrorKind, Function, Library, ObjectClass, Record, Role
from mxloom_generator.problems import Location
from mxloom_generator.rendering import check_distinct, python_literal
from mxloom_generator.targets.python import idioms, layout, naming, typemap
from mxloom_generator.targets.python.functions import (
    FunctionNode,
    as_context_manager,
    constant,
    function_node,
    hook,
)
from mxloom_generator.targets.python.text import WIDTH, bracketed, docstring
from mxloom_generator.typesystem import SHAPE


@dataclass(frozen=True)
class ClassNode:
    name: str
    bases: str
    doc: str
    id: int
    extensible: bool | None
    """None if it is as its parent."""
    hooks: list[str]
    private_state: str | None
    members: list[FunctionNode]
    aliases: Sequence[str]


@dataclass(frozen=True)
class ModuleNode:
    imports: list[str]
    typing_imports: list[str]
    classes: list[ClassNode]
    functions: list[FunctionNode]
    constants: list[str]


@dataclass(frozen=True)
class RecordNode:
    name: str
    doc: str
    fields: list[str]
    adoption: str


def _spellings(functions: Sequence[Function]) -> list[tuple[str, Location]]:
    named = (each for each in functions if each.role not in (Role.SETTER, Role.CONSTRUCTOR))
    return [(naming.public(name), f.location) for f in named for name in (f.name, *f.aliases)]


def _class(library: Library, cls: ObjectClass, hidden: set[str]) -> ClassNode:
    replaced = idioms.current().replaced
    offered = [f for f in cls.functions() if not f.support and f.key not in replaced]
    check_distinct("Python", _spellings(offered), naming.IN_CLASSES)
    hidden = hidden | naming.shadowed(name for name, _ in _spellings(offered))
    members = [function_node(library, function, hidden) for function in offered]
    for earlier, later in zip(members, members[1:], strict=False):  # noqa: RUF007
        if earlier.name == later.name:
            earlier.aliases.clear()  # A property's aliases must follow its setter.
    members += (node for each in offered if each.enters for node in as_context_manager(each))
    bases = [
        *filter(None, [idioms.current().hand_written_mixins.get(cls.name)]),
        *filter(None, [idioms.current().mixins.get(cls.name)]),
        *(cls.bases or ["Object"]),
    ]
    hooks = [hook(library, function) for function in cls.functions() if function.overridable]
    inherits_extensible = bool(cls.parent and library.objects[cls.parent].extensible)
    private = idioms.current().private_state.get(cls.name)
    return ClassNode(
        name=cls.name,
        bases=", ".join(bases),
        doc=docstring(cls.doc, 4),
        id=cls.id,
        extensible=None if cls.extensible == inherits_extensible else cls.extensible,
        hooks=hooks,
        private_state=python_literal(private) if private else None,
        members=members,
        aliases=cls.aliases,
    )


def record(library: Library, declared: Record) -> RecordNode:
    names = [naming.parameter(field.name) for field in declared.fields]
    values = [
        typemap.incoming(library, field.type, f"values[{position}]").replace("types.", "")
        for position, field in enumerate(declared.fields)
    ]
    check_distinct(
        "Python",
        zip(names, (field.location for field in declared.fields), strict=True),
        reserved={"adopt", "builtins", *(name for name in names if name.startswith("_"))},
    )
    hidden, fields = naming.shadowed(names), []
    for position, field in enumerate(declared.fields):
        line = f"{names[position]}: {naming.unshadowed(typemap.returned(field.type), hidden)}"
        if not any(later.required for later in declared.fields[position:]):
            # A list would be shared by every record that leaves it out.
            is_list = isinstance(field.default, tuple) and field.type != SHAPE
            line += f" = {python_literal(field.default)}{'  # type: ignore[assignment]' * is_list}"
        fields.append(line)
    return RecordNode(
        name=declared.name,
        doc=docstring(declared.doc, 4),
        fields=fields,
        adoption=bracketed("return cls(", values, ")", 8),
    )


def error_fields(library: Library, error: ErrorKind) -> list[tuple[str, str, str]]:
    """Each one's name, its annotation and its conversion from `values`."""
    names = [(naming.public(field.name), field.location) for field in error.fields]
    check_distinct("Python", names, dir(Exception))
    return [
        (
            names[at][0],
            re.sub(
                r"\b(?!None\b|Any\b|NDArray\b)(?=[A-Z])", "types.", typemap.returned(field.type)
            ),
            typemap.incoming(library, field.type, f"values[{at}]"),
        )
        for at, field in enumerate(error.fields)
    ]


def module(library: Library, unit: layout.Unit) -> ModuleNode:
    package = library.packages["python"]
    check_distinct("Python", _spellings(unit.functions), naming.in_modules(library))
    hidden = naming.shadowed(name for name, _ in _spellings(unit.functions))
    classes = [_class(library, cls, hidden) for cls in unit.classes]
    functions = [
        function_node(library, function, hidden)
        for function in unit.functions
        if not function.constant
    ]
    constants = [constant(library, each) for each in unit.functions if each.constant]
    members = functions + [member for cls in classes for member in cls.members]
    code = [line for member in members for line in (*member.decorators, *member.body)]
    code += [line for cls in classes for line in (cls.bases, *cls.hooks)]
    code += [each.partition("\n")[0] for each in constants]
    code_text = re.sub(r'"[^"]*"|(?<=types\.)\w+', "", " ".join(code))
    signatures = re.sub(r'def \w+|"[^"]*"', "", " ".join(member.signature for member in members))
    used = set(re.findall(r"\w+", f"{code_text} {signatures}"))
    mixins = _mixin_modules(unit, idioms.current().mixins)
    parents = [library.objects[name] for cls in unit.classes for name in cls.bases]
    featured = naming.in_modules(library) - naming.IN_MODULES
    sources = {
        "collections.abc": used & ({"Mapping", "Sequence"} | featured & {"Iterator"}),
        "contextlib": used & featured & {"AbstractContextManager"},
        "datetime": used & featured & {"datetime"},
        "typing": used & ({"Any"} | featured & {"Final"})
        | ({"ClassVar"} if "Hook" in used else set()),
        f"{package}._api": used & {"types"},
        **{f"{package}._api.{layout.unit_name(parent)}": set[str]() for parent in parents},
        f"{package}._extras": _mixin_modules(unit, idioms.current().hand_written_mixins),
        f"{package}._support": mixins
        | used & {"overrides", "views", *naming.SUPPORT_MODULES}
        | ({"startup as _startup"} if constants else set()),
        f"{package}._support.calls": used & {"REQUIRED", "Scope", "call", "call_located"},
        f"{package}._support.objects": used & {"Hook", "Object"},
    }
    for parent in parents:
        if layout.unit_name(parent) != unit.name:
            sources[f"{package}._api.{layout.unit_name(parent)}"].add(parent.name)
    declared = {each.name for each in library.declared_types()}
    present = {cls.name for cls in [*unit.classes, *parents]}
    annotations = used & (declared | {"HostArray", "NumpyArray", "StrPath"}) - present
    if annotations:
        sources["typing"].add("TYPE_CHECKING")
    return ModuleNode(
        imports=["import builtins"] * ("builtins" in used)
        + ["import numpy.typing"] * ("numpy" in used & featured)
        + [_import(source, names, 0) for source, names in sources.items() if names],
        typing_imports=[_import(f"{package}._api.types", annotations, 4)] if annotations else [],
        classes=classes,
        functions=functions,
        constants=constants,
    )


def _mixin_modules(unit: layout.Unit, table: Mapping[str, str]) -> set[str]:
    return {table[cls.name].partition(".")[0] for cls in unit.classes if cls.name in table}


def _import(source: str, names: set[str], indent: int) -> str:
    line = f"from {source} import {', '.join(sorted(names))}"
    if indent + len(line) <= WIDTH:
        return line
    return f"from {source} import (" + "".join(f"\n    {name}," for name in sorted(names)) + "\n)"
