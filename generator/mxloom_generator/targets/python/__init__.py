"""The Python binding."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from mxloom_generator.model import Library, Typing
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.python import idioms, layout, naming, nodes, typemap

_SUPPORT = Path(__file__).with_name("templates") / "support"


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("python").offered_to(Typing.DYNAMIC)
    package = library.packages["python"]
    folder = f"bindings/python/{package}"
    templates = Templates(__file__, library=library, package=package, docstring=nodes.docstring)
    units = layout.units(library)
    types = ((each.name, each.location) for each in library.declared_types())
    check_distinct("Python", types, naming.IN_MODULES)

    yield templates.file(f"{folder}/py.typed", "empty.j2")
    for private in ("_api", "_support"):
        yield templates.file(f"{folder}/{private}/__init__.py", "empty.j2")
    for template in sorted(_SUPPORT.glob("*.j2")):
        if library.idioms or template.name.partition(".")[0] in idioms.FOR_ANY_LIBRARY:
            yield templates.file(f"{folder}/_support/{template.stem}", f"support/{template.name}")
    yield templates.file(f"{folder}/_api/errors.py", "errors.py.j2")
    yield templates.file(
        f"{folder}/_api/types.py",
        "types.py.j2",
        imports=layout.class_imports(library, units),
        aliases=typemap.aliases(library),
        records=[nodes.record(library, record) for record in library.records.values()],
    )
    yield templates.file(
        f"{folder}/_api/index.py",
        "index.py.j2",
        units=units,
        aliases=layout.namespace_aliases(library),
    )
    for unit in units:
        node = nodes.module(library, unit)
        yield templates.file(f"{folder}/_api/{unit.name}.py", "module.py.j2", module=node)
    for namespace in layout.namespaces(library, units):
        yield templates.file(f"{folder}/{namespace.path}", "namespace.py.j2", namespace=namespace)
