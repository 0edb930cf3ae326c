"""The C# binding and its conformance driver."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from mxloom_generator import support
from mxloom_generator.model import Function, Library, Typing
from mxloom_generator.options import roots
from mxloom_generator.rendering import OutputFile, Templates, check_distinct, pascal_case
from mxloom_generator.targets.csharp import (
    classes,
    declarations,
    driver,
    naming,
    options,
    overloads,
    text,
)
from mxloom_generator.targets.csharp.typemap import type_of

_BY_FEATURE = {"contexts": "Managed", "timestamps": "DateTimeOffset"}


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("csharp").offered_to(Typing.STATIC)
    package = library.packages["csharp"]
    folder = f"bindings/csharp/{package}"
    templates = Templates(
        __file__, library=library, package=package, naming=naming, type_of=type_of, text=text
    )
    featured = [name for feature, name in _BY_FEATURE.items() if feature in library.features]
    types = [*naming.type_names(library), *options.type_names(library)]
    check_distinct("C#", types, {package, *naming.RESERVED_TYPES, *featured})
    for error in library.errors.values():
        fields = ((naming.member(field.name), field.location) for field in error.fields)
        check_distinct("C#", fields, naming.IN_EXCEPTIONS)

    yield templates.file(f"{folder}/{package}.csproj", "project.csproj.jinja")
    yield from support.files(library, templates)

    yield templates.file(f"{folder}/Exceptions.cs", "errors.cs.jinja")
    for enum in library.enums.values():
        check_distinct("C#", ((naming.enum_member(v), enum.location) for v in enum.values))
    yield templates.file(f"{folder}/Enums.cs", "enums.cs.jinja")
    records = [declarations.record(record) for record in library.records.values()]
    yield templates.file(f"{folder}/Records.cs", "records.cs.jinja", records=records)
    callbacks = [declarations.callback(callback) for callback in library.callbacks.values()]
    yield templates.file(f"{folder}/Delegates.cs", "callbacks.cs.jinja", callbacks=callbacks)
    for union in (declarations.union(library, each) for each in library.unions.values()):
        yield templates.file(f"{folder}/Unions/{union.name}.cs", "union.cs.jinja", union=union)
    for root in roots(library):
        yield templates.file(
            f"{folder}/Options/{options.record_name(root.name)}.cs",
            "options.cs.jinja",
            root=naming.type_name(root.name),
            base=options.record_name(root.name),
            records=list(options.records(library, root)),
        )
    nodes = [classes.class_node(library, cls) for cls in library.objects.values()]
    for cls in nodes:
        yield templates.file(f"{folder}/{cls.folder}/{cls.name}.cs", "class.cs.jinja", cls=cls)
    yield templates.file(
        f"{folder}/Interop/Catalog.cs", "catalog.cs.jinja", classes=nodes, callbacks=callbacks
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
                "namespace.cs.jinja",
                holder=holder,
                is_static=is_static,
                doc=text.summary(library.namespaces[namespace].doc, 0) * (is_static > position),
                methods=overloads.all_forms(library, part),
            )
    yield from driver.render(library.for_language(None), templates)
