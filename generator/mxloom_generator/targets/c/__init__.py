"""The C target: the library's native sources, and its headers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mxloom_generator import support
from mxloom_generator.model import Library, Typing
from mxloom_generator.problems import Location
from mxloom_generator.rendering import OutputFile, Templates, check_distinct
from mxloom_generator.targets.c import naming, text
from mxloom_generator.targets.c.functions import CFunction, lower
from mxloom_generator.targets.c.typemap import TypeMap

_FOLDER = "bindings/c"
_OWN_NAMES = """
    allocate array array_value bool_value bytes call caller clear element_type error error_is
    error_kind fail failed float_value frame handle int_value keep list_of_int list_value map_value
    none object_value open register_host release reply result retire_host scope string_value value
"""


def render(library: Library) -> Iterable[OutputFile]:
    library = library.for_language(None).offered_to(Typing.STATIC)
    types = TypeMap(library)
    functions = [lower(function, library, types) for function in library.all_functions()]
    check_distinct("C", _global_names(library, functions))
    topics: dict[str, list[CFunction]] = defaultdict(list)
    for function in functions:
        topics[naming.identifier(function.declared.topic)].append(function)

    prefix = library.c_prefix
    templates = Templates(
        __file__,
        name=library.name,
        runtime=library.runtime,
        p=prefix,
        P=prefix.upper(),
        text=text,
        types=types.declared(),
        errors={
            naming.constant(prefix, "kind", kind): error for kind, error in library.errors.items()
        },
        kind=lambda kind: naming.constant(prefix, "kind", kind) if kind else "0",
    )
    include = f"{_FOLDER}/include/{library.name}"
    yield templates.file(f"{include}.h", "library.h.jinja", library=library, topics=sorted(topics))
    yield from support.files(library, templates)
    for topic, own in topics.items():
        yield templates.file(
            f"{include}/api/{topic}.h", "topic.h.jinja", topic=topic, functions=own
        )
        yield templates.file(
            f"{_FOLDER}/shims/{topic}.c", "topic.c.jinja", topic=topic, functions=own
        )


def _global_names(
    library: Library, functions: Sequence[CFunction]
) -> Iterator[tuple[str, Location]]:
    prefix = library.c_prefix
    for own in _OWN_NAMES.split():
        yield f"{prefix}_{own}", library.location
    for table in (library.enums, library.objects, library.records, library.callbacks):
        for declaration in table.values():
            yield f"{prefix}_{declaration.name}", declaration.location
    for callback in library.callbacks.values():
        yield f"{prefix}_{callback.name}_value", callback.location
    for kind, error in library.errors.items():
        yield naming.constant(prefix, "kind", kind), error.location
    for enum in library.enums.values():
        for value in enum.values:
            yield naming.constant(prefix, enum.name, value), enum.location
    for function in functions:
        yield function.name, function.declared.location
        if function.options:
            yield function.options_type, function.declared.location
