"""The conformance driver of the Python binding."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator import support
from mxloom_generator.model import Function, Library, Role
from mxloom_generator.rendering import OutputFile, Templates, python_literal
from mxloom_generator.signatures import up_to_variadic
from mxloom_generator.targets.python import idioms, naming
from mxloom_generator.typesystem import ContextOf, IteratorOf, Primitive

_FOLDER = "conformance/drivers/python"
_STYLES = {Role.METHOD: "method", Role.GETTER: "getter", Role.SETTER: "setter"}


@dataclass(frozen=True)
class _Member:
    key: str
    style: str
    path: str
    options: tuple[str, ...]


def render(library: Library, templates: Templates) -> Iterator[OutputFile]:
    members = [_member(library, each) for each in library.all_functions() if not each.support]
    home = ".".join(filter(None, ["binding", idioms.current().errors_namespace]))
    yield from support.files(library, templates, "driver")
    yield templates.file(
        f"{_FOLDER}/driver.py", "driver/main.py.jinja", errors_home=home, public=naming.public
    )
    yield templates.file(f"{_FOLDER}/driver_members.py", "driver/members.py.jinja", members=members)


def _member(library: Library, function: Function) -> _Member:
    options = [f'variadic="{param.name}"' for param in function.params if param.variadic]
    options += [f'keywords="{param.name}"' for param in function.params if param.keywords]
    leading = up_to_variadic(function)[:-1]
    if leading and any(param.variadic for param in function.params):
        options.append(f"leading={python_literal(tuple(leading))}")
    named = (param.name for param in function.params if not (param.variadic or param.keywords))
    if renamed := tuple(name for name in named if naming.parameter(name) != name):
        options.append(f"underscored={python_literal(renamed)}")
    if function.returns is Primitive.SCOPE or isinstance(function.returns, ContextOf):
        options.append("scope=True")
    if isinstance(function.returns, IteratorOf):
        options.append("iterator=True")
    if function.iterates or function.enters:
        options.append("is_implicit=True")
    if isinstance(function.returns, ContextOf) and function.returns.item:
        options.append("gives=True")
    if library.is_changed_through_view(function):
        options.append("live=True")
    if function.overridable:
        options.append(f"params={python_literal(tuple(param.name for param in function.params))}")
    style = "constant" if function.constant else _STYLES.get(function.role, "function")
    return _Member(function.key, style, public_path(library, function), tuple(options))


def public_path(library: Library, function: Function) -> str:
    if function.has_receiver:
        return naming.public(function.name)
    parts = [function.namespace, naming.public(function.name)]
    if function.owner:
        parts = [library.objects[function.owner].namespace, function.owner]
        if function.role is Role.STATIC:
            parts.append(naming.public(function.name))
    return ".".join(filter(None, parts))
