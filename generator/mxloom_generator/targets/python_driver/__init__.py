"""The conformance driver of the Python binding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator.model import Function, Library, Role, Typing
from mxloom_generator.rendering import OutputFile, Templates, python_literal
from mxloom_generator.typesystem import Primitive

_FOLDER = "conformance/drivers/python"
_STYLES = {Role.METHOD: "method", Role.GETTER: "getter", Role.SETTER: "setter"}


@dataclass(frozen=True)
class _Member:
    key: str
    style: str
    path: str
    options: tuple[str, ...]


def render(library: Library) -> Iterator[OutputFile]:
    templates = Templates(__file__, package=library.packages["python"])
    members = [
        _member(library, function)
        for function in library.for_language(None).offered_to(Typing.DYNAMIC).all_functions()
        if not function.support
    ]
    yield templates.file(f"{_FOLDER}/driver.py", "driver.py.jinja", errors=library.errors.values())
    yield templates.file(f"{_FOLDER}/driver_members.py", "members.py.jinja", members=members)
    yield templates.file(f"{_FOLDER}/driver_server.py", "server.py.jinja")


def _member(library: Library, function: Function) -> _Member:
    options = [f'variadic="{param.name}"' for param in function.params if param.variadic]
    options += [f'keywords="{param.name}"' for param in function.params if param.keywords]
    if function.returns is Primitive.SCOPE:
        options.append("scope=True")
    if library.is_changed_through_view(function):
        options.append("live=True")
    if function.overridable:
        options.append(f"params={python_literal(tuple(param.name for param in function.params))}")
    style = _STYLES.get(function.role, "function")
    return _Member(function.key, style, public_path(library, function), tuple(options))


def public_path(library: Library, function: Function) -> str:
    if function.has_receiver:
        return function.name
    parts = [function.namespace, function.name]
    if function.owner:
        parts = [library.objects[function.owner].namespace, function.owner]
        if function.role is Role.STATIC:
            parts.append(function.name)
    return ".".join(filter(None, parts))
