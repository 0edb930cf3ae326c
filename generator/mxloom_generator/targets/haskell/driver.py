"""Nodes for the conformance driver, which reads the suite's values at the binding's types."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from mxloom_generator import model, support
from mxloom_generator.model import Library
from mxloom_generator.options import pairs, roots_in
from mxloom_generator.rendering import OutputFile, Templates, pascal_case
from mxloom_generator.targets.haskell import (
    declarations,
    functions,
    idioms,
    naming,
    options,
    typemap,
)
from mxloom_generator.typesystem import (
    ArrayOf,
    Category,
    ContextOf,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
)


@dataclass(frozen=True)
class Call:
    key: str
    function: str
    inputs: list[str]
    named: list[str] | None
    finish: str


@dataclass(frozen=True)
class Topic:
    name: str
    imports: list[str]
    calls: list[Call]


@dataclass(frozen=True)
class Compound:
    """A union's constructors or a record's fields, each with the expression that reads it."""

    name: str
    parts: list[tuple[str, str]]
    functions: tuple[str, ...] = ()
    """The constructors of a union's alternatives that hold a callback."""


@dataclass(frozen=True)
class Override:
    key: str
    field: str
    arguments: list[str]
    result: str


@dataclass(frozen=True)
class Subclass:
    name: str
    module: str
    overrides: list[Override]


@dataclass(frozen=True)
class Choice:
    """A call whose `param` and `settings` are replaced by one record of the family `root`."""

    call: Call
    module: str
    root: str
    param: str
    settings: str


def render(library: Library, templates: Templates) -> Iterator[OutputFile]:
    folder = "conformance/drivers/haskell"
    served, forms = topics(library), list(idioms.current().driver_forms)
    yield from support.files(library, templates, "driver")
    yield templates.file(
        f"{folder}/Driver/Types.hs",
        "driver/types.hs.jinja",
        enums=[declarations.enum(each) for each in library.enums.values()],
        unions=unions(library),
        records=records(library),
        callbacks=callbacks(library),
        subclasses=subclasses(library),
    )
    for topic in served:
        path = f"{folder}/Driver/Calls/{topic.name}.hs"
        yield templates.file(path, "driver/members.hs.jinja", topic=topic)
    if option_records := options.records(library):
        forms.append("Options")
        yield templates.file(
            f"{folder}/Driver/Forms/Options.hs",
            "driver/options.hs.jinja",
            records=option_records,
            choices=choices(library),
        )
    errors = declarations.errors(library)
    yield templates.file(
        f"{folder}/Main.hs",
        "driver/main.hs.jinja",
        topics=served,
        errors=errors,
        fields=declarations.error_fields(library),
        forms=forms,
    )


def reader(type_: Type) -> str:
    match type_:
        case OptionalOf(item):
            return f"(orNull {reader(item)})"
        case ListOf(item, takes_lone_item):
            return f"({'manyOf' if takes_lone_item else 'listOf'} {reader(item)})"
        case MapOf(key, value):
            return f"(mapOf {reader(key)} {reader(value)})"
        case TupleOf(items):
            return f"(tupleOf{len(items)} {' '.join(map(reader, items))})"
        case ArrayOf():
            return f"read{typemap.spell(type_).replace(' ', '')}"
        case Named(name, Category.OBJECT):
            return f"(object @Lib.{name})"
    return f"read{typemap.spell(type_)}"


def topics(library: Library) -> list[Topic]:
    by_topic: dict[str, list[model.Function]] = defaultdict(list)
    for declared in library.all_functions():
        if not declared.support:
            by_topic[pascal_case(declared.topic)].append(declared)
    return [
        Topic(
            name,
            sorted(
                {naming.public_module(library, f) for f in members} - {library.packages["haskell"]}
            ),
            [call(library, member, {}) for member in members],
        )
        for name, members in sorted(by_topic.items())
    ]


def unions(library: Library) -> list[Compound]:
    return [
        Compound(
            name,
            [(declarations.constructor(union, t), reader(t)) for t in union.alternatives],
            tuple(
                declarations.constructor(union, t)
                for t in union.alternatives
                if typemap.holds_callback(library, t)
            ),
        )
        for name, union in library.unions.items()
    ]


def records(library: Library) -> list[Compound]:
    return [
        Compound(name, [(naming.local(f.name), reader(f.type)) for f in record.fields])
        for name, record in library.records.items()
    ]


def callbacks(library: Library) -> list[Compound]:
    """Their parts are the parameters, and last the result."""
    return [
        Compound(
            name,
            [
                *((naming.local(param.name), "") for param in callback.params),
                ("", reader(callback.returns) if callback.returns else "ignored"),
            ],
        )
        for name, callback in library.callbacks.items()
    ]


def subclassed(library: Library) -> list[str]:
    return [name for name, cls in library.objects.items() if functions.declares_overrides(cls)]


def subclasses(library: Library) -> list[Subclass]:
    return [
        Subclass(
            name,
            f"{library.packages['haskell']}.{name}",
            [
                Override(
                    method.key,
                    f"on{pascal_case(method.name)}",
                    ["self", *(naming.local(param.name) for param in method.params)],
                    reader(method.returns) if method.returns else "ignored",
                )
                for method in library.overridable(name)
            ],
        )
        for name in subclassed(library)
    ]


def call(library: Library, declared: model.Function, replaced: Mapping[str, str]) -> Call:
    """`replaced` has the code of the arguments that do not come from the request."""
    inputs: list[str] = []
    named: list[str] = []
    if declared.has_receiver:
        inputs.append(f"(receiver @Lib.{declared.owner} request)")
    for param in declared.params:
        source = f'"{param.name}" {reader(param.type)} request'
        if param.name in replaced:
            positional = functions.is_positional(declared, param)
            (inputs if positional else named).append(replaced[param.name])
        elif not functions.is_positional(declared, param):
            operator = ":= given" if param.required else ":=? optional"
            named.append(f"#{naming.label(param.name)} {operator} {source}")
        elif param.variadic or declared.key in idioms.current().positional:
            inputs.append(f"(orElse {naming.constant(param.default)} {source})")
        else:
            inputs.append(f"(given {source})")
    if owner := functions.overrides_owner(library, declared):
        named.append(f"#overrides :=? overriding overridesOf{owner} request")
    module = naming.public_module(library, declared)
    return Call(
        declared.key,
        f"{'Lib' if module == library.packages['haskell'] else module}.{naming.function(declared)}",
        inputs,
        named or None,
        _finish(declared),
    )


def choices(library: Library) -> list[Choice]:
    found = []
    for declared in library.all_functions():
        for choice, settings in pairs(library, declared):
            others = tuple(param for param in declared.params if param is not settings)
            positional = functions.is_positional(declared, choice)
            given = "record" if positional else f"#{naming.label(choice.name)} := record"
            made = call(library, replace(declared, params=others), {choice.name: given})
            root = roots_in(library, choice.type)[0].name
            module = naming.public_module(library, declared)
            found.append(Choice(made, module, root, choice.name, settings.name))
    return found


def _finish(declared: model.Function) -> str:
    match declared.returns:
        case Primitive.SCOPE:
            return "inScope"
        case IteratorOf():
            return "answerItems"
        case ContextOf():
            return "inContext"
    return "answerConstant" if declared.constant else "answer"
