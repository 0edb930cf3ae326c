"""The Perl binding and its conformance driver."""

from __future__ import annotations

import re
from collections.abc import Iterator

from mxloom_generator import support
from mxloom_generator.model import Library, Typing
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.perl import declarations, driver, idioms, tables, text
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.perl.typemap import literal, notation

_BINDING = "bindings/perl"
_MODULES = {
    "timestamps": "Internal::Timestamp",
    "tuples": "Internal::Tuple",
    "iterators": "Iterator",
    "contexts": "Manager",
}


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("perl").offered_to(Typing.DYNAMIC)
    names = Names(library)
    templates = Templates(
        __file__,
        library=library,
        package=names.root,
        idioms=idioms.current(),
        pod=text.paragraphs,
        literal=literal,
    )

    templates.environment.filters["notation"] = notation
    files = list(_binding(names, templates))
    paths = (file.path.removeprefix(f"{_BINDING}/") for file in files)
    listed = sorted(["MANIFEST", *(path for path in paths if not path.startswith("."))])
    yield from files
    yield templates.file(f"{_BINDING}/MANIFEST", "manifest.jinja", files=listed)
    yield from driver.render(names, templates)


def _binding(names: Names, templates: Templates) -> Iterator[OutputFile]:
    library = names.library

    def module(name: str, template: str, **values: object) -> OutputFile:
        path = f"{_BINDING}/lib/{name.replace('::', '/')}.pm"
        return templates.file(path, template, module=name, **values)

    fixed = list(support.files(library, templates))
    yield from fixed
    taken = [re.sub(r"^.*/lib/|\.pm$", "", file.path).replace("/", "::") for file in fixed]
    classes = [declarations.class_node(names, cls) for cls in library.objects.values()]
    namespaces = [
        node
        for each in library.namespaces.values()
        for node in declarations.namespace_nodes(names, each)
    ]
    check_distinct(
        "Perl",
        [(node.package, node.location) for node in (*classes, *namespaces)]
        + [(names.of_error(error), error.location) for error in library.errors.values()],
        reserved=(*taken, names.records),
    )
    optional = [name for feature, name in _MODULES.items() if feature in library.features]
    for node in classes:
        yield module(node.package, "class.pm.jinja", node=node)
    for node in namespaces:
        is_root = node.package == names.root
        yield module(
            node.package,
            "package.pm.jinja" if is_root else "namespace.pm.jinja",
            node=node,
            optional=optional,
        )
    yield module(names.errors, "errors.pm.jinja", errors=declarations.errors(names))
    yield module(names.records, "records.pm.jinja", records=declarations.records(names))
    yield module(
        f"{names.root}::Internal::Spec",
        "spec.pm.jinja",
        types=tables.types(names),
        classes=tables.classes(names),
        settable=tables.with_settable_properties(library),
    )
    index = f"{names.root}::Internal::Signatures"
    signatures = tables.signatures(library, "".join(file.text for file in fixed))
    yield module(index, "signatures.pm.jinja", topics=list(signatures))
    for topic, rows in signatures.items():
        yield module(f"{index}::{topic}", "topic_signatures.pm.jinja", rows=rows)
