"""The Perl binding and its conformance driver."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from mxloom_generator.model import Library, Typing
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.perl import driver, nodes, pod, results, tables
from mxloom_generator.targets.perl.naming import FOR_MXNET, VARIABLES, Names
from mxloom_generator.targets.perl.typemap import literal

_TEMPLATES = Path(__file__).with_name("templates")
_BINDING = "bindings/perl"
_DRIVER = "conformance/drivers/perl"


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("perl").offered_to(Typing.DYNAMIC)
    names = Names(library)
    templates = Templates(
        __file__, library=library, package=names.root, pod=pod.paragraphs, literal=literal
    )

    files = list(_binding(names, templates))
    listed = sorted(["MANIFEST", *(file.path.removeprefix(f"{_BINDING}/") for file in files)])
    yield from files
    yield templates.file(f"{_BINDING}/MANIFEST", "manifest.j2", files=listed)
    yield templates.file(f"{_BINDING}/.perlcriticrc", "critic.j2")
    if library.idioms:
        yield from _driver(names, templates)


def _binding(names: Names, templates: Templates) -> Iterator[OutputFile]:
    library = names.library

    def module(name: str, template: str, **values: object) -> OutputFile:
        path = f"{_BINDING}/lib/{name.replace('::', '/')}.pm"
        return templates.file(path, template, module=name, **values)

    support = []
    for template in sorted((_TEMPLATES / "support").rglob("*.j2")):
        path = template.relative_to(_TEMPLATES / "support").with_suffix("")
        if not library.idioms and FOR_MXNET.intersection(path.with_suffix("").parts[1:2]):
            continue
        if path.parts[0] == "lib":
            support.append("::".join((names.root, *path.with_suffix("").parts[1:])))
            yield module(
                support[-1], f"support/{path}.j2", forms=results.FORMS, variables=VARIABLES
            )
        else:
            yield templates.file(f"{_BINDING}/{path}", f"support/{path}.j2")

    classes = [nodes.class_node(names, cls) for cls in library.objects.values()]
    namespaces = [
        node for each in library.namespaces.values() for node in nodes.namespace_nodes(names, each)
    ]
    check_distinct(
        "Perl",
        [(node.package, node.location) for node in (*classes, *namespaces)]
        + [(names.of_error(error), error.location) for error in library.errors.values()],
        reserved=(*support, names.records),
    )
    for node in classes:
        yield module(node.package, "class.pm.j2", node=node)
    for node in namespaces:
        is_root = node.package == names.root
        yield module(node.package, "main.pm.j2" if is_root else "namespace.pm.j2", node=node)
    yield module(names.errors, "errors.pm.j2", errors=nodes.errors(names))
    yield module(names.records, "records.pm.j2", records=nodes.records(names))
    yield module(
        f"{names.root}::Internal::Spec",
        "spec.pm.j2",
        types=tables.types(names),
        classes=tables.classes(names),
        settable=tables.with_settable_properties(library),
    )
    index, signatures = f"{names.root}::Internal::Signatures", tables.signatures(library)
    yield module(index, "signatures.pm.j2", topics=list(signatures))
    for topic, rows in signatures.items():
        yield module(f"{index}::{topic}", "topic_signatures.pm.j2", rows=rows)


def _driver(names: Names, templates: Templates) -> Iterator[OutputFile]:
    yield templates.file(f"{_DRIVER}/driver.pl", "driver/driver.pl.j2")
    for name in ("Members", "Server", "Wire"):
        yield templates.file(
            f"{_DRIVER}/Driver/{name}.pm",
            f"driver/{name}.pm.j2",
            module=f"Driver::{name}",
            members=driver.members(names),
            errors=nodes.errors(names),
        )
