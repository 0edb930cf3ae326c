"""The Haskell binding and its conformance driver."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from mxloom_generator.model import Library, Typing
from mxloom_generator.problems import Location
from mxloom_generator.rendering import OutputFile, Templates, check_distinct, first_sentence
from mxloom_generator.targets.haskell import (
    declarations,
    driver,
    driver_forms,
    idioms,
    modules,
    naming,
    options,
    positional,
    text,
)

_TEMPLATES = Path(__file__).with_name("templates")


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("haskell").offered_to(Typing.STATIC)
    check_distinct("Haskell", _constructors(library), naming.RESERVED_CONSTRUCTORS)
    types = ((each.name, each.location) for each in library.declared_types())
    check_distinct("Haskell", types, naming.RESERVED_TYPES)
    for enum in library.enums.values():
        check_distinct("Haskell", ((f"#{naming.label(v)}", enum.location) for v in enum.values))
    templates = Templates(
        __file__,
        library=library,
        package=library.packages["haskell"],
        haddock=text.haddock,
        bracketed=text.bracketed,
        markup=text.markup,
        names_in=text.names_in,
        string=naming.string,
        label=naming.label,
        reader=driver.reader,
        floating=idioms.FLOATING,
        broadcasting=idioms.BROADCASTING,
    )
    yield from _binding(library, templates)
    if library.idioms:
        yield from _driver(library, templates)


def _constructors(library: Library) -> Iterator[tuple[str, Location]]:
    for enum in library.enums.values():
        yield from ((naming.enum_constructor(enum.name, v), enum.location) for v in enum.values)
    for union in library.unions.values():
        yield from (
            (declarations.constructor(union, t), union.location) for t in union.alternatives
        )
    for record in library.records.values():
        yield record.name, record.location
        yield from ((naming.record_field(record.name, f.name), f.location) for f in record.fields)
    for function in library.functions:
        if not function.namespace and not function.support:
            yield naming.function(function), function.location


def _fixed(folder: str) -> Iterator[tuple[str, str]]:
    """The module names and templates of a folder whose templates take no parameters."""
    for template in sorted((_TEMPLATES / folder).glob("*.hs.j2")):
        yield template.name.removesuffix(".hs.j2"), f"{folder}/{template.name}"


def _binding(library: Library, templates: Templates) -> Iterator[OutputFile]:
    package = library.packages["haskell"]
    layout = modules.layout(library)
    names: list[str] = []

    def module(name: str, template: str, /, **values: object) -> OutputFile:
        names.append(name)
        path = f"bindings/haskell/src/{name.replace('.', '/')}.hs"
        return templates.file(path, template, **values)

    internal = f"{package}.Internal"
    yield from (module(f"{internal}.{name}", template) for name, template in _fixed("support"))
    for name, template in _fixed("idioms"):
        if library.idioms or name in idioms.FOR_ANY_LIBRARY:
            yield module(f"{package}.Idioms.{name}", template)
    yield module(f"{internal}.Errors", "errors.hs.j2", errors=declarations.errors(library))
    yield module(
        f"{internal}.Enums",
        "enums.hs.j2",
        enums=[declarations.enum(each) for each in library.enums.values()],
    )
    parts = modules.class_modules(library)
    yield module(f"{internal}.Classes", "classes.hs.j2", parts=parts)
    for part in parts:
        classes = [declarations.object_class(library, each) for each in part.classes]
        yield module(part.name, "class_topic.hs.j2", part=part, classes=classes)
    yield module(
        f"{internal}.Types",
        "types.hs.j2",
        records=[declarations.record(library, each) for each in library.records.values()],
        callbacks=[declarations.callback(each) for each in library.callbacks.values()],
        unions=[declarations.union(library, each) for each in library.unions.values()],
    )
    yield module(
        f"{internal}.Vocabulary",
        "vocabulary.hs.j2",
        names=sorted([*library.enums, *library.records, *library.callbacks, *library.unions]),
    )
    yield from (module(each.name, "module.hs.j2", module=each) for each in layout.modules)
    yield module(package, "package.hs.j2", reexported=layout.top_level)
    exposed = {package, *(each.name for each in layout.modules if each.exposed)}
    for short, values in _conveniences(library).items():
        exposed.add(f"{package}.{short}")
        yield module(f"{package}.{short}", f"{short.lower()}.hs.j2", **values)
    yield templates.file(
        f"bindings/haskell/{library.name.replace('_', '-')}.cabal",
        "package.cabal.j2",
        synopsis=first_sentence(library.doc),
        exposed=sorted(exposed),
        hidden=sorted(set(names) - exposed),
    )


def _conveniences(library: Library) -> dict[str, dict[str, object]]:
    """The public modules that stand for no class or namespace, with their templates' values."""
    found: dict[str, dict[str, object]] = {"Bracket": {"closers": modules.closers(library)}}
    if records := options.records(library):
        found["Options"] = {"records": records, "unions": options.unions(library)}
    if library.idioms:
        forms = positional.forms(library)
        found |= {"Op": {"forms": forms}, "Expr": {"forms": forms}, "Custom": {}}
    taken = {naming.public_module(library, f): f.location for f in library.all_functions()}
    check_distinct("Haskell", taken.items(), {f"{library.packages['haskell']}.{n}" for n in found})
    return found


def _driver(library: Library, templates: Templates) -> Iterator[OutputFile]:
    folder = "conformance/drivers/haskell"
    topics = driver.topics(library)
    for name, template in _fixed("driver/support"):
        yield templates.file(f"{folder}/Driver/{name}.hs", template)
    yield templates.file(
        f"{folder}/Driver/Types.hs",
        "driver/types.hs.j2",
        enums=[declarations.enum(each) for each in library.enums.values()],
        unions=driver.unions(library),
        records=driver.records(library),
        callbacks=driver.callbacks(library),
        subclasses=driver.subclasses(library),
    )
    for topic in topics:
        path = f"{folder}/Driver/Calls/{topic.name}.hs"
        yield templates.file(path, "driver/calls.hs.j2", topic=topic)
    yield templates.file(
        f"{folder}/Driver/Forms/Operators.hs",
        "driver/operators.hs.j2",
        forms=positional.forms(library),
    )
    yield templates.file(
        f"{folder}/Driver/Forms/Options.hs",
        "driver/options.hs.j2",
        records=options.records(library),
        choices=driver_forms.choices(library),
    )
    yield templates.file(
        f"{folder}/Driver/Forms/Objects.hs",
        "driver/objects.hs.j2",
        closers=modules.closers(library),
    )
    yield templates.file(
        f"{folder}/Main.hs", "driver/main.hs.j2", topics=topics, errors=declarations.errors(library)
    )
