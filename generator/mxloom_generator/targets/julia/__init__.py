"""The Julia package: column-major and one-based, on the standard library alone."""

from __future__ import annotations

import re
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from mxloom_generator.model import Function, Library, Role, Typing
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.julia import declarations, idioms, naming
from mxloom_generator.targets.julia.functions import FunctionNode, function_node
from mxloom_generator.targets.julia.prose import name_list, paragraph
from mxloom_generator.targets.julia.typemap import TypeMap

_FOLDER = "bindings/julia"
_ABI_NAMES = (
    *("ARRAY", "AXIS", "BYTES", "CHOICE", "ELEMENT_TYPE", "INDEX", "LAST", "SHAPE"),
    *("Dimension", "Fields", "Items", "ListOf", "Many", "MapOf", "Mapping", "Maybe", "PerAxis"),
    *("call_library", "call_located", "from_wire", "to_wire", "within_scope"),
)


def package_uuid(name: str) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_OID, f"mxloom.julia.{name}")


def render(library: Library) -> Iterator[OutputFile]:
    library = library.offered_to(Typing.STATIC)
    types = TypeMap(library)
    package = library.packages["julia"]
    templates = Templates(__file__, library=library, package=package)
    by_module = _functions_by_module(library)
    by_topic = _members_by_topic(types, by_module.pop("", []))
    _check_names(library, by_module)

    yield templates.file(f"{_FOLDER}/Project.toml", "project.jinja", uuid=package_uuid(package))
    for folder in ("abi", "support"):
        for path in sorted((Path(__file__).parent / "templates" / folder).iterdir()):
            yield templates.file(f"{_FOLDER}/src/{folder}/{path.stem}", f"{folder}/{path.name}")
    yield from _type_files(templates, types)
    for topic, members in by_topic.items():
        yield templates.file(f"{_FOLDER}/src/api/{topic}.jl", "topic.jinja", members=members)
    for module, functions in by_module.items():
        yield from _module_files(templates, types, module, functions)
    yield templates.file(
        f"{_FOLDER}/src/{package}.jl",
        "package.jinja",
        doc=paragraph(library.doc),
        exports=[name_list("export", group) for group in (*_exports(library), sorted(by_module))],
        topics=list(by_topic),
        modules=sorted(by_module),
    )


def _is_offered(function: Function) -> bool:
    """`exp(A)` is a matrix exponential in Julia, so operators are no methods of their operand."""
    return not function.support and not (function.operator and function.owner)


def _functions_by_module(library: Library) -> dict[str, list[Function]]:
    groups: dict[str, list[Function]] = {
        naming.module_name(namespace): [] for namespace in sorted(idioms.QUALIFIED_NAMESPACES)
    }
    for function in filter(_is_offered, library.functions):
        groups.setdefault(naming.module_name(function.namespace), []).append(function)
    return groups


def _members_by_topic(types: TypeMap, functions: list[Function]) -> dict[str, list[object]]:
    topics: dict[str, list[object]] = defaultdict(list)
    for cls in types.library.objects.values():
        members = topics[cls.topic]
        if any(function.overridable for function in cls.functions()):
            members.append(declarations.override_table(types, cls))
        if cls.constructor:
            members.append(function_node(types, cls.constructor))
        if cls.properties:
            members.append(declarations.properties_node(types, cls))
        members += (function_node(types, method) for method in filter(_is_offered, cls.methods))
    for function in functions:
        topics[function.topic].append(function_node(types, function))
    return dict(sorted(topics.items()))


def _type_files(templates: Templates, types: TypeMap) -> Iterator[OutputFile]:
    library = types.library
    yield templates.file(
        f"{_FOLDER}/src/types/errors.jl",
        "errors.jinja",
        errors=[declarations.error_node(types, error) for error in library.errors.values()],
    )
    yield templates.file(
        f"{_FOLDER}/src/types/classes.jl",
        "classes.jinja",
        classes=[declarations.class_node(types, cls) for cls in library.objects.values()],
    )
    yield templates.file(
        f"{_FOLDER}/src/types/records.jl",
        "records.jinja",
        records=[declarations.record_node(types, record) for record in library.records.values()],
        crossings=declarations.crossing_constants(types),
    )


def _module_files(
    templates: Templates, types: TypeMap, module: str, functions: list[Function]
) -> Iterator[OutputFile]:
    library = types.library
    topics: dict[str, list[FunctionNode]] = defaultdict(list)
    for function in functions:
        topics[function.topic].append(function_node(types, function))
    namespace = next(name for name in library.namespaces if naming.module_name(name) == module)
    classes = [
        naming.type_name(cls.name)
        for cls in library.objects.values()
        if cls.namespace == namespace and namespace in idioms.QUALIFIED_NAMESPACES
    ]
    nodes = [node for group in topics.values() for node in group]
    split = len(topics) > 1
    if split:
        for topic, members in topics.items():
            path = f"{_FOLDER}/src/modules/{module}/{topic}.jl"
            yield templates.file(path, "topic.jinja", members=members)
    imported = sorted({*classes, *_names_used(library, nodes)})
    yield templates.file(
        f"{_FOLDER}/src/modules/{module}.jl",
        "module.jinja",
        name=module,
        doc=paragraph(library.namespaces[namespace].doc),
        imports=name_list(f"using ..{library.packages['julia']}:", imported),
        public=name_list("public", sorted([*classes, *map(naming.function_name, functions)])),
        included=list(topics) if split else [],
        members=[] if split else nodes,
    )


def _names_used(library: Library, nodes: Iterable[FunctionNode]) -> set[str]:
    code = " ".join(text for node in nodes for text in (node.head, *node.statements))
    known = {
        *_ABI_NAMES,
        *map(naming.type_name, (*library.objects, *library.records)),
        *map(naming.constant_name, (*library.unions, *library.records, *library.callbacks)),
    }
    return known.intersection(re.findall(r"\w+", re.sub(r'"[^"]*"', "", code)))


def _exports(library: Library) -> list[list[str]]:
    classes = [
        name
        for name, cls in library.objects.items()
        if cls.namespace not in idioms.QUALIFIED_NAMESPACES
    ]
    functions = {
        naming.function_name(function)
        for function in filter(_is_offered, library.all_functions())
        if function.role in (Role.METHOD, Role.STATIC)
        or (function.role is Role.FUNCTION and not naming.module_name(function.namespace))
    }
    return [
        sorted(error.name for error in library.errors.values()),
        sorted(map(naming.type_name, (*classes, *library.records))),
        sorted(functions - idioms.BASE_FUNCTIONS),
    ]


def _check_names(library: Library, by_module: dict[str, list[Function]]) -> None:
    declared = (*library.objects.values(), *library.records.values(), *library.errors.values())
    check_distinct("Julia", ((naming.type_name(each.name), each.location) for each in declared))
    crossing = (*library.unions.values(), *library.records.values(), *library.callbacks.values())
    check_distinct("Julia", ((naming.constant_name(each.name), each.location) for each in crossing))
    methods = [list(filter(_is_offered, cls.methods)) for cls in library.objects.values()]
    for group in (*by_module.values(), *methods):
        check_distinct("Julia", ((naming.function_name(each), each.location) for each in group))
    for function in library.all_functions():
        check_distinct("Julia", ((naming.parameter_name(p), p.location) for p in function.params))
