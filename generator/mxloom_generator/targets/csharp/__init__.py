"""The C# binding and its conformance driver."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mxloom_generator.model import Function, Library, Typing
from mxloom_generator.options import roots
from mxloom_generator.rendering import OutputFile, Templates, check_distinct, pascal_case
from mxloom_generator.targets.csharp import (
    classes,
    declarations,
    members,
    naming,
    options,
    overloads,
)

_TEMPLATES = Path(__file__).with_name("templates")
_FOR_ANY_LIBRARY = {
    *("LiveDictionary.cs", "LiveList.cs", "Log.cs", "Many.cs", "RuntimeObject.cs", "Scope.cs"),
    "Copying.cs",
    "Shape.cs",
    "TypedOptions.cs",
}
"""The other idioms are for MXNet's classes."""


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("csharp").offered_to(Typing.STATIC)
    package = library.packages["csharp"]
    folder = f"bindings/csharp/{package}"
    templates = Templates(__file__, library=library, package=package, naming=naming)
    types = [*naming.type_names(library), *options.type_names(library)]
    check_distinct("C#", types, {package, *naming.RESERVED_TYPES})

    yield templates.file(f"{folder}/{package}.csproj", "project.csproj.j2")
    for support, destination in (
        ("Interop", f"{folder}/Interop"),
        ("Idioms", f"{folder}/Idioms"),
        ("driver", "conformance/drivers/csharp"),
    ):
        for template in sorted((_TEMPLATES / support).glob("*.j2")):
            if library.idioms or support == "Interop" or template.stem in _FOR_ANY_LIBRARY:
                yield templates.file(f"{destination}/{template.stem}", f"{support}/{template.name}")

    yield templates.file(f"{folder}/Exceptions.cs", "errors.cs.j2")
    for enum in library.enums.values():
        check_distinct("C#", ((naming.enum_member(v), enum.location) for v in enum.values))
    yield templates.file(f"{folder}/Enums.cs", "enums.cs.j2")
    records = [declarations.record(record) for record in library.records.values()]
    yield templates.file(f"{folder}/Records.cs", "records.cs.j2", records=records)
    callbacks = [declarations.callback(callback) for callback in library.callbacks.values()]
    yield templates.file(f"{folder}/Delegates.cs", "callbacks.cs.j2", callbacks=callbacks)
    for union in (declarations.union(library, each) for each in library.unions.values()):
        yield templates.file(f"{folder}/Unions/{union.name}.cs", "union.cs.j2", union=union)
    for root in roots(library):
        yield templates.file(
            f"{folder}/Options/{options.record_name(root.name)}.cs",
            "options.cs.j2",
            root=naming.type_name(root.name),
            base=options.record_name(root.name),
            records=list(options.records(library, root)),
        )
    nodes = [classes.class_node(library, cls) for cls in library.objects.values()]
    for cls in nodes:
        yield templates.file(f"{folder}/{cls.folder}/{cls.name}.cs", "object.cs.j2", cls=cls)
    yield templates.file(
        f"{folder}/Interop/Catalog.cs", "catalog.cs.j2", classes=nodes, callbacks=callbacks
    )

    def file_of(function: Function) -> tuple[str, str]:
        topic = pascal_case(function.topic) + "Operators" * bool(function.operator)
        return function.namespace, topic

    offered = sorted((f for f in library.functions if not f.support), key=file_of)
    for namespace, group in groupby(offered, lambda function: function.namespace):
        holder = naming.holder(library, namespace)
        functions = list(group)
        named = ((name, each.location) for each in functions for name in overloads.names(each))
        check_distinct("C#", named, {holder, *naming.RESERVED_MEMBERS})
        is_static = holder not in map(naming.type_name, library.objects)
        for position, ((_, topic), part) in enumerate(groupby(functions, file_of)):
            yield templates.file(
                f"{folder}/Functions/{holder}.{topic}.cs",
                "functions.cs.j2",
                holder=holder,
                is_static=is_static,
                doc=naming.summary(library.namespaces[namespace].doc, 0) * (is_static > position),
                methods=overloads.all_forms(library, part),
            )

    if not library.idioms:
        return
    served = [
        function for function in library.for_language(None).all_functions() if not function.support
    ]
    entries = [members.driver_entry(library, function) for function in served]
    yield templates.file(
        "conformance/drivers/csharp/Members.cs", "driver_members.cs.j2", entries=entries
    )
