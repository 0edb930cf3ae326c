"""The Python binding and its conformance driver."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator import support
from mxloom_generator.model import Library, Typing
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.python import declarations, driver, layout, naming, text, typemap


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("python").offered_to(Typing.DYNAMIC)
    package = library.packages["python"]
    folder = f"bindings/python/{package}"
    templates = Templates(__file__, library=library, package=package, docstring=text.docstring)
    units = layout.units(library)
    types = ((each.name, each.location) for each in library.declared_types())
    check_distinct("Python", types, naming.in_modules(library))

    yield from support.files(library, templates)
    yield templates.file(
        f"{folder}/_api/errors.py",
        "errors.py.jinja",
        fields={k: declarations.error_fields(library, e) for k, e in library.errors.items()},
    )
    yield templates.file(
        f"{folder}/_api/types.py",
        "types.py.jinja",
        imports=layout.class_imports(library, units),
        aliases=typemap.aliases(library),
        records=[declarations.record(library, record) for record in library.records.values()],
    )
    yield templates.file(
        f"{folder}/_api/index.py",
        "index.py.jinja",
        units=units,
        aliases=layout.namespace_aliases(library),
    )
    for unit in units:
        node = declarations.module(library, unit)
        yield templates.file(f"{folder}/_api/{unit.name}.py", "module.py.jinja", module=node)
    for namespace in layout.namespaces(library, units):
        yield templates.file(
            f"{folder}/{namespace.path}", "namespace.py.jinja", namespace=namespace
        )
    yield from driver.render(library.for_language(None), templates)
