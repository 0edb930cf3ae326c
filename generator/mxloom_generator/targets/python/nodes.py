"""Works out the text of each signature and call, so that templates only place it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from mxloom_generator.model import Function, Library, ObjectClass, Param, Record, Role
from mxloom_generator.problems import Location
from mxloom_generator.rendering import check_distinct, python_literal, wrap
from mxloom_generator.targets.python import idioms, layout, naming, typemap
from mxloom_generator.typesystem import SHAPE, ListOf, MapOf, Primitive, Type

_WIDTH = 100


@dataclass(frozen=True)
class FunctionNode:
    name: str
    decorators: list[str]
    signature: str
    doc: str
    body: list[str]
    aliases: list[str]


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


@dataclass(frozen=True)
class RecordNode:
    name: str
    doc: str
    fields: list[str]
    adoption: str


def docstring(text: str, indent: int, params: Sequence[Param] = ()) -> str:
    def escaped(doc: str) -> str:
        return doc.replace("\\", "\\\\").replace('"', '\\"')

    lines = wrap(escaped(text), _WIDTH - indent - 6)
    if documented := [param for param in params if param.doc]:
        lines += ["", "Args:"]
        for param in documented:
            first, *rest = wrap(
                f"{naming.parameter(param.name)}: {escaped(param.doc)}", _WIDTH - indent - 8
            )
            lines += [f"    {first}", *(f"        {line}" for line in rest)]
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    return '"""' + "\n".join(lines) + '\n"""'


def _bracketed(head: str, items: Sequence[str], tail: str, indent: int) -> str:
    joined = ", ".join(items)
    if "\n" not in joined and indent + len(head + joined + tail) <= _WIDTH:
        return head + joined + tail
    if "\n" not in joined and indent + 4 + len(joined) <= _WIDTH:
        return f"{head}\n    {joined}\n{tail}"
    return head + "\n" + textwrap.indent(",\n".join(items), "    ") + f",\n{tail}"


def parameters(params: Sequence[Param], hidden: Collection[str] = ()) -> list[str]:
    def accepted(type_: Type) -> str:
        return naming.unshadowed(typemap.accepted(type_), hidden)

    written = []
    follows_default = False
    for param in params:
        name, type_ = naming.parameter(param.name), param.type
        if param.variadic and isinstance(type_, ListOf):
            written.append(f"*{name}: {accepted(type_.item)}")
            follows_default = False
        elif param.keywords and isinstance(type_, MapOf):
            written.append(f"**{name}: {accepted(type_.value)}")
        else:
            default = "" if not follows_default else " = REQUIRED"
            if not param.required:
                default, follows_default = f" = {python_literal(param.default)}", True
            written.append(f"{name}: {accepted(type_)}{default}")
    return written


def _body(library: Library, function: Function, indent: int) -> list[str]:
    arguments = [python_literal(function.key), *["self"] * function.has_receiver]
    arguments += [
        typemap.outgoing(library, param.type, naming.parameter(param.name))
        for param in function.params
    ]
    if idioms.takes_attributes(library, function):
        for at, param in enumerate(function.params, len(arguments) - len(function.params)):
            if param.variadic:
                arguments[at] = f"adapters.named_inputs({arguments[at]}, kwargs)"
            elif param.name == "attr":
                lenient = ", ignores_settings=True" * idioms.ignores_settings(library, function)
                arguments[at] = f"adapters.node_attributes(attr, kwargs{lenient})"
    if function.role is Role.CONSTRUCTOR:
        assert function.owner
        lineage = list(library.lineage(function.owner))
        arguments[1:1] = ["self._subclass()"] * lineage[0].extensible
        after = [idioms.of(library, idioms.AFTER_CONSTRUCTION).get(cls.name) for cls in lineage]
        return [_bracketed("self._construct(", arguments, ")", indent), *filter(None, after)]
    callee = "call_located" if function.located else "call"
    if function.returns is Primitive.SCOPE:
        callee = "Scope"
    before, after_call = typemap.incoming(library, function.returns, "\0").split("\0")
    head = f"{'return ' * bool(function.returns)}{before}{callee}("
    return [_bracketed(head, arguments, f"){after_call}", indent)]


def _function(library: Library, function: Function, hidden: Collection[str]) -> FunctionNode:
    indent = 4 if function.owner else 0
    constructs = function.role is Role.CONSTRUCTOR
    name = naming.public(function.name)
    check_distinct(
        "Python", ((naming.parameter(param.name), param.location) for param in function.params)
    )
    written = ["self"] * (function.has_receiver or constructs) + parameters(function.params, hidden)
    if idioms.takes_attributes(library, function):
        written.append("**kwargs: object")
    elif idioms.ignores_settings(library, function):
        written.append("**ignored: object")
    result = naming.unshadowed(typemap.returned(None if constructs else function.returns), hidden)
    head = f"def {'__init__' if constructs else name}("
    decorators = {
        Role.STATIC: "staticmethod",
        Role.GETTER: "property",
        Role.SETTER: f"{name}.setter",
    }
    view = f'views.{"live" if function.live else "read_only"}("{function.key}")'
    return FunctionNode(
        name=name,
        decorators=[
            *filter(None, [decorators.get(function.role)]),
            *[view] * function.returns_view,
        ],
        signature=_bracketed(head, written, f") -> {result}:", indent),
        doc=""
        if function.role is Role.SETTER
        else docstring(function.doc, indent + 4, function.params),
        body=_body(library, function, indent + 4),
        aliases=[
            *map(naming.public, function.aliases),
            *["__call__"] * _is_called(library, function),
        ],
    )


def _is_called(library: Library, function: Function) -> bool:
    by_mixin = idioms.CALLED_BY_MIXIN if library.idioms else ()
    return function.call_operator and function.key not in by_mixin


def _hook(library: Library, function: Function) -> str:
    spellings = tuple(map(naming.public, (function.name, *function.aliases)))
    spellings += ("__call__",) * function.call_operator
    formal = ["method", *(naming.parameter(param.name) for param in function.params)]
    actual = [
        "*" * param.variadic + "**" * param.keywords + typemap.incoming(library, param.type, name)
        for param, name in zip(function.params, formal[1:], strict=True)
    ]
    if options := _options(function):
        while len(formal) > 1 and actual[-1] == formal[-1]:
            del actual[-1], formal[-1]
        formal, actual = [*formal, "*rest"], [*actual, "*rest"]
    invocation = typemap.outgoing(library, function.returns, _bracketed("method(", actual, ")", 50))
    adapter = f"lambda {', '.join(formal)}: {invocation}"
    if function.role is Role.GETTER:
        adapter = "lambda value: value"
    elif actual == formal[1:] and invocation.startswith("method("):
        adapter = ""
    spellings, adapter = idioms.of(library, idioms.HOOKS).get(function.key, (spellings, adapter))
    items = [python_literal(spellings), *filter(None, [adapter, options])]
    return _bracketed(f'"{function.member}": Hook(', items, "),", 8)


def _options(function: Function) -> str:
    if not function.defaulted or any(p.variadic or p.keywords for p in function.params):
        return ""
    items = [
        f"{naming.parameter(param.name)}={python_literal(param.default)}"
        if param in function.defaulted
        else python_literal(naming.parameter(param.name))
        for param in function.params
    ]
    return _bracketed("options=overrides.with_options(", items, ")", 12)


def _spellings(functions: Sequence[Function]) -> list[tuple[str, Location]]:
    named = (each for each in functions if each.role not in (Role.SETTER, Role.CONSTRUCTOR))
    return [(naming.public(name), f.location) for f in named for name in (f.name, *f.aliases)]


def _class(library: Library, cls: ObjectClass, hidden: set[str]) -> ClassNode:
    replaced = idioms.REPLACED if library.idioms else ()
    offered = [f for f in cls.functions() if not f.support and f.key not in replaced]
    check_distinct("Python", _spellings(offered), naming.IN_CLASSES)
    hidden = hidden | naming.shadowed(name for name, _ in _spellings(offered))
    members = [_function(library, function, hidden) for function in offered]
    for earlier, later in zip(members, members[1:], strict=False):  # noqa: RUF007
        if earlier.name == later.name:
            earlier.aliases.clear()  # A property's aliases must follow its setter.
    bases = [
        *filter(None, [idioms.of(library, idioms.HAND_WRITTEN_MIXINS).get(cls.name)]),
        *filter(None, [idioms.of(library, idioms.MIXINS).get(cls.name)]),
        cls.parent or "Object",
    ]
    hooks = [_hook(library, function) for function in cls.functions() if function.overridable]
    inherits_extensible = bool(cls.parent and library.objects[cls.parent].extensible)
    private = idioms.of(library, idioms.PRIVATE_STATE).get(cls.name)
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
        adoption=_bracketed("return cls(", values, ")", 8),
    )


def module(library: Library, unit: layout.Unit) -> ModuleNode:
    package = library.packages["python"]
    check_distinct("Python", _spellings(unit.functions), naming.IN_MODULES)
    hidden = naming.shadowed(name for name, _ in _spellings(unit.functions))
    classes = [_class(library, cls, hidden) for cls in unit.classes]
    functions = [_function(library, function, hidden) for function in unit.functions]
    members = functions + [member for cls in classes for member in cls.members]
    code = [line for member in members for line in (*member.decorators, *member.body)]
    code += [line for cls in classes for line in (cls.bases, *cls.hooks)]
    code_text = re.sub(r'"[^"]*"|(?<=types\.)\w+', "", " ".join(code))
    signatures = re.sub(r'def \w+|"[^"]*"', "", " ".join(member.signature for member in members))
    used = set(re.findall(r"\w+", f"{code_text} {signatures}"))
    mixins = _mixin_modules(unit, idioms.of(library, idioms.MIXINS))
    parents = [library.objects[cls.parent] for cls in unit.classes if cls.parent]
    sources = {
        "collections.abc": used & {"Mapping", "Sequence"},
        "typing": used & {"Any"} | ({"ClassVar"} if "Hook" in used else set()),
        f"{package}._api": used & {"types"},
        **{f"{package}._api.{layout.unit_name(parent)}": set[str]() for parent in parents},
        f"{package}._extras": _mixin_modules(unit, idioms.of(library, idioms.HAND_WRITTEN_MIXINS)),
        f"{package}._support": mixins | used & {"adapters", "overrides", "views"},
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
        + [_import(source, names, 0) for source, names in sources.items() if names],
        typing_imports=[_import(f"{package}._api.types", annotations, 4)] if annotations else [],
        classes=classes,
        functions=functions,
    )


def _mixin_modules(unit: layout.Unit, table: Mapping[str, str]) -> set[str]:
    return {table[cls.name].partition(".")[0] for cls in unit.classes if cls.name in table}


def _import(source: str, names: set[str], indent: int) -> str:
    line = f"from {source} import {', '.join(sorted(names))}"
    if indent + len(line) <= _WIDTH:
        return line
    return f"from {source} import (" + "".join(f"\n    {name}," for name in sorted(names)) + "\n)"
