"""The Julia package: column-major and one-based, on the standard library alone."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mxloom_generator import support
from mxloom_generator.model import Function, Library, Record, Role, Typing
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.julia import declarations, driver, idioms, naming, reserved
from mxloom_generator.targets.julia.functions import FunctionNode, function_node
from mxloom_generator.targets.julia.text import name_list, paragraph
from mxloom_generator.targets.julia.typemap import TypeMap
from mxloom_generator.typesystem import Category, Named, Primitive

_FOLDER = "bindings/julia"
_ABI_NAMES = (
    *("ARRAY", "AXIS", "BYTES", "CHOICE", "ELEMENT_TYPE", "INDEX", "LAST", "SHAPE"),
    *("Dimension", "Fields", "Items", "ListOf", "Many", "MapOf", "Mapping", "Maybe", "PerAxis"),
    *("call_library", "call_located", "from_wire", "to_wire", "within_scope"),
    *("DateTime", "LibraryIterator", "Managed", "TIMESTAMP", "TupleOf", "read_when_loaded"),
)


def render(library: Library) -> Iterator[OutputFile]:
    library = library.for_language("julia").offered_to(Typing.STATIC)
    types = TypeMap(library)
    package = library.packages["julia"]
    errors = {kind: error.name for kind, error in library.errors.items()}
    templates = Templates(__file__, library=library, package=package, error=errors)
    by_module = _functions_by_module(library)
    _check_names(library, by_module)
    by_topic = _members_by_topic(types, by_module.pop("", []))

    yield templates.file(
        f"{_FOLDER}/Project.toml", "project.toml.jinja", uuid=naming.package_uuid(package)
    )
    yield from support.files(library, templates)
    yield from _type_files(templates, types)
    for topic, members in by_topic.items():
        yield templates.file(f"{_FOLDER}/src/api/{topic}.jl", "topic.jl.jinja", members=members)
    for module, functions in by_module.items():
        yield from _module_files(templates, types, module, functions)
    yield templates.file(
        f"{_FOLDER}/src/{package}.jl",
        "package.jl.jinja",
        doc=paragraph(library.doc),
        exports=[name_list("export", group) for group in (*_exports(library), sorted(by_module))],
        topics=list(by_topic),
        modules=sorted(by_module),
    )
    yield from driver.render(library.for_language(None), templates)


def _is_offered(function: Function) -> bool:
    """Operators do not become methods, since `exp(A)` is the matrix exponential in Julia."""
    return not function.support and not (function.operator and function.owner)


def _functions_by_module(library: Library) -> dict[str, list[Function]]:
    qualified = sorted(library.namespaces.keys() & idioms.current().qualified_namespaces)
    groups: dict[str, list[Function]] = {naming.module_name(name): [] for name in qualified}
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
        if (whole := types.library.with_interface_members(cls)).properties:
            members.append(declarations.properties_node(types, whole))
        members += (function_node(types, method) for method in filter(_is_offered, cls.methods))
    for function in functions:
        topics[function.topic].append(function_node(types, function))
    return dict(sorted(topics.items()))


def _type_files(templates: Templates, types: TypeMap) -> Iterator[OutputFile]:
    library = types.library
    records = _held_first(library)
    yield templates.file(
        f"{_FOLDER}/src/types/errors.jl",
        "errors.jl.jinja",
        errors=[declarations.error_node(types, error) for error in library.errors.values()],
    )
    yield templates.file(
        f"{_FOLDER}/src/types/classes.jl",
        "classes.jl.jinja",
        classes=[declarations.class_node(types, cls) for cls in library.objects.values()],
        arrays=declarations.array_roots(types),
    )
    yield templates.file(
        f"{_FOLDER}/src/types/records.jl",
        "records.jl.jinja",
        records=[
            declarations.record_node(types, each, records[:at]) for at, each in enumerate(records)
        ],
        crossings=declarations.crossing_constants(types),
    )


def _held_first(library: Library) -> list[Record]:
    """Dependency order: a struct must be declared after the types of its fields."""

    def held(record: Record) -> int:
        return len(library.reached(Named(record.name, Category.RECORD)))

    return sorted(library.records.values(), key=held)


def _module_files(
    templates: Templates, types: TypeMap, module: str, functions: list[Function]
) -> Iterator[OutputFile]:
    library = types.library
    topics: dict[str, list[FunctionNode]] = defaultdict(list)
    for function in functions:
        topics[function.topic].append(function_node(types, function))
    # Several namespaces may share a module. The outermost one describes it.
    namespaces = [name for name in library.namespaces if naming.module_name(name) == module]
    namespace = min(namespaces, key=len)
    classes = [
        naming.type_name(cls.name)
        for cls in library.objects.values()
        if cls.namespace in namespaces and cls.namespace in idioms.current().qualified_namespaces
    ]
    nodes = [node for group in topics.values() for node in group]
    split = len(topics) > 1
    if split:
        for topic, members in topics.items():
            path = f"{_FOLDER}/src/modules/{module}/{topic}.jl"
            yield templates.file(path, "topic.jl.jinja", members=members)
    imported = sorted({*classes, *_names_used(library, nodes)})
    yield templates.file(
        f"{_FOLDER}/src/modules/{module}.jl",
        "namespace.jl.jinja",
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


def _own_functions(library: Library) -> Iterator[Function]:
    """Those that the package's own module defines."""
    for function in filter(_is_offered, library.all_functions()):
        if function.role is Role.FUNCTION:
            if not naming.module_name(function.namespace):
                yield function
        elif function.role in (Role.METHOD, Role.STATIC) and not naming.extends_base(function):
            yield function


def _exports(library: Library) -> list[list[str]]:
    classes = [
        name
        for name, cls in library.objects.items()
        if cls.namespace not in idioms.current().qualified_namespaces
    ]
    return [
        sorted(error.name for error in library.errors.values()),
        sorted(map(naming.type_name, (*classes, *library.records))),
        sorted({naming.function_name(function) for function in _own_functions(library)}),
    ]


def _check_names(library: Library, by_module: dict[str, list[Function]]) -> None:
    declared = (*library.objects.values(), *library.records.values(), *library.errors.values())
    taken = {
        *reserved.defined(library.features),
        *reserved.from_base(library.features),
        library.packages["julia"],
    }
    names = [(naming.type_name(each.name), each.location) for each in declared]
    names += {
        module: (module, library.namespaces[functions[0].namespace].location)
        for module, functions in by_module.items()
        if module and functions
    }.values()
    check_distinct("Julia", names, taken)
    for function in _own_functions(library):
        check_distinct("Julia", [(naming.function_name(function), function.location)], taken)
    for error in library.errors.values():
        fields = ((naming.parameter_name(f), f.location) for f in error.fields)
        check_distinct("Julia", fields, ["msg"])
    for record in library.records.values():
        check_distinct("Julia", ((naming.parameter_name(f), f.location) for f in record.fields))
    crossing = (*library.unions.values(), *library.records.values(), *library.callbacks.values())
    check_distinct(
        "Julia", ((naming.constant_name(each.name), each.location) for each in crossing), taken
    )
    methods = [list(filter(_is_offered, cls.methods)) for cls in library.objects.values()]
    for group in (*by_module.values(), *methods):
        check_distinct("Julia", ((naming.function_name(each), each.location) for each in group))
    for function in library.all_functions():
        parameters = ((naming.parameter_name(p), p.location) for p in function.params)
        check_distinct(
            "Julia", parameters, _ABI_NAMES + ("body",) * (function.returns is Primitive.SCOPE)
        )
