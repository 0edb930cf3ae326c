"""The conformance driver of the C# binding."""

from __future__ import annotations

from collections.abc import Iterator

from mxloom_generator import support
from mxloom_generator.model import Function, Library, Role
from mxloom_generator.rendering import OutputFile, Templates
from mxloom_generator.targets.csharp import naming


def render(library: Library, templates: Templates) -> Iterator[OutputFile]:
    entries = [_member(library, each) for each in library.all_functions() if not each.support]
    yield from support.files(library, templates, "driver")
    yield templates.file(
        "conformance/drivers/csharp/Members.cs",
        "driver/members.cs.jinja",
        entries=entries,
        writing=[each.key for each in library.all_functions() if each.writes_file],
    )


def _member(library: Library, function: Function) -> str:
    """Where reflection finds a function, and what its parameters are called there."""
    owner = naming.type_name(function.owner or naming.holder(library, function.namespace))
    prefixes = {Role.GETTER: "get_", Role.SETTER: "set_"}
    name = prefixes.get(
        Role.GETTER if function.constant else function.role, ""
    ) + naming.function_name(function)
    pairs = [(p.name, naming.parameter(p.name).removeprefix("@")) for p in function.params]
    renamed = ", ".join(f'("{spec}", "{own}")' for spec, own in pairs if spec != own)
    member = ".ctor" if function.role is Role.CONSTRUCTOR else name
    owner = f"{library.packages['csharp']}.{owner}"
    return f'["{function.key}"] = new(typeof({owner}), "{member}", [{renamed}])'
