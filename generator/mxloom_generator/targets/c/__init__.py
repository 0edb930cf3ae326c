"""The C target: the library's native sources, and its headers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from mxloom_generator.model import Library
from mxloom_generator.rendering import OutputFile, Templates

_FOLDER = "bindings/c"
_CORE = (
    "abi.c",
    "core.h",
    "engine.h",
    "environment.c",
    "hosts.c",
    "message.c",
    "releases.c",
    "startup.c",
)
_ENGINE = ("attach.py", "declarations.h", "engine.c", "package.py")


def render(library: Library) -> Iterable[OutputFile]:
    templates = Templates(
        __file__,
        name=library.name,
        runtime=library.runtime,
        p=library.c_prefix,
        P=library.c_prefix.upper(),
    )
    return _core(templates, library)


def _core(templates: Templates, library: Library) -> Iterator[OutputFile]:
    """The files that depend on nothing in the spec but its names."""
    yield templates.file(f"{_FOLDER}/include/{library.name}/abi.h", "abi.h.jinja")
    yield templates.file(f"{_FOLDER}/include/{library.name}.h", "library.h.jinja")
    for file in _CORE:
        yield templates.file(f"{_FOLDER}/core/{file}", f"core/{file}.jinja")
    for file in _ENGINE:
        yield templates.file(f"{_FOLDER}/engine/{file}", f"engine/{file}.jinja")
