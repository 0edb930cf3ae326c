"""The Haskell binding and its conformance driver."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator import support
from mxloom_generator.model import Library, Typing
from mxloom_generator.problems import Location
from mxloom_generator.rendering import OutputFile, Templates, check_distinct, first_sentence, refuse
from mxloom_generator.targets.haskell import (
    declarations,
    driver,
    features,
    idioms,
    layout,
    naming,
    options,
    text,
    typemap,
)

_SOURCES = "bindings/haskell/src/"


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("haskell").offered_to(Typing.STATIC)
    used = features.used(library)
    featured = {name for feature in used for name in (*feature.types, *feature.functions)}
    check_distinct("Haskell", _constructors(library), naming.RESERVED_CONSTRUCTORS | featured)
    types = ((each.name, each.location) for each in library.declared_types())
    check_distinct("Haskell", types, naming.RESERVED_TYPES | featured)
    for enum in library.enums.values():
        check_distinct("Haskell", ((f"#{naming.label(v)}", enum.location) for v in enum.values))
    overridable = (each for each in library.all_functions() if each.overridable)
    results = [(each.returns, each.location) for each in library.callbacks.values()]
    for returns, location in [*results, *((each.returns, each.location) for each in overridable)]:
        if returns and typemap.holds_pairs(returns):
            refuse(location, "in Haskell a list of pairs would come back as a map; use a record")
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
        spell=typemap.spell,
        features=used,
    )
    yield from _binding(library, templates)
    yield from driver.render(library, templates)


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
    yield from ((name, field.location) for _, field, name in declarations.error_fields(library))
    for function in library.functions:
        if not function.namespace and not function.support:
            yield naming.function(function), function.location


def _binding(library: Library, templates: Templates) -> Iterator[OutputFile]:
    package = library.packages["haskell"]
    laid_out = layout.arranged(library)
    names: list[str] = []

    def module(name: str, template: str, /, **values: object) -> OutputFile:
        names.append(name)
        path = f"{_SOURCES}{name.replace('.', '/')}.hs"
        return templates.file(path, template, **values)

    internal = f"{package}.Internal"
    fixed = [
        *support.files(library, templates),
        *idioms.current().further_files(library, templates),
    ]
    names += (
        file.path.removeprefix(_SOURCES).removesuffix(".hs").replace("/", ".")
        for file in fixed
        if file.path.startswith(_SOURCES)
    )
    yield from fixed
    yield module(f"{internal}.Errors", "errors.hs.jinja", errors=declarations.errors(library))
    yield module(
        f"{internal}.Enums",
        "enums.hs.jinja",
        enums=[declarations.enum(each) for each in library.enums.values()],
    )
    if fields := declarations.error_fields(library):
        yield module(f"{internal}.ErrorFields", "error_fields.hs.jinja", fields=fields)
    yield module(f"{internal}.ClassIds", "class_ids.hs.jinja", heirs=declarations.heirs(library))
    parts = layout.class_modules(library)
    yield module(f"{internal}.Classes", "classes.hs.jinja", parts=parts)
    for part in parts:
        classes = [declarations.object_class(library, each) for each in part.classes]
        yield module(part.name, "class_topic.hs.jinja", part=part, classes=classes)
    yield module(
        f"{internal}.Types",
        "types.hs.jinja",
        records=[declarations.record(library, each) for each in library.records.values()],
        callbacks=[declarations.callback(each) for each in library.callbacks.values()],
        unions=[declarations.union(library, each) for each in library.unions.values()],
    )
    yield module(
        f"{internal}.Vocabulary",
        "vocabulary.hs.jinja",
        names=sorted([*library.enums, *library.records, *library.callbacks, *library.unions]),
    )
    yield from (module(each.name, "module.hs.jinja", module=each) for each in laid_out.modules)
    yield module(package, "package.hs.jinja", reexported=laid_out.top_level)
    exposed = {package, *(each.name for each in laid_out.modules if each.exposed)}
    exposed |= {f"{package}.{short}" for short in idioms.current().public}
    for short, values in _conveniences(library).items():
        exposed.add(f"{package}.{short}")
        yield module(f"{package}.{short}", f"{short.lower()}.hs.jinja", **values)
    yield templates.file(
        f"bindings/haskell/{library.name.replace('_', '-')}.cabal",
        "project.cabal.jinja",
        synopsis=first_sentence(library.doc),
        exposed=sorted(exposed),
        hidden=sorted(set(names) - exposed),
    )


def _conveniences(library: Library) -> dict[str, dict[str, object]]:
    """The public modules that stand for no class or namespace, with their templates' values."""
    found: dict[str, dict[str, object]] = {"Bracket": {"closers": layout.closers(library)}}
    if records := options.records(library):
        found["Options"] = {"records": records, "unions": options.unions(library)}
    taken = {naming.public_module(library, f): f.location for f in library.all_functions()}
    own = {f"{library.packages['haskell']}.{name}" for name in (*found, *idioms.current().public)}
    check_distinct("Haskell", taken.items(), own)
    return found
