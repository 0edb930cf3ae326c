"""The typed C wrapper of each of the spec's functions."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import Function, Library, Role
from mxloom_generator.targets.c import naming, text
from mxloom_generator.targets.c.typemap import CType, Member, TypeMap
from mxloom_generator.typesystem import Category, Named, Primitive


@dataclass(frozen=True)
class Argument:
    member: Member
    place: str
    """An expression for the address of its C value."""


@dataclass(frozen=True)
class CFunction:
    name: str
    declared: Function
    doc: str
    parameters: tuple[str, ...]
    options: tuple[Member, ...]
    arguments: tuple[Argument, ...]
    """In the order of the ABI."""
    returns: CType | None

    @property
    def options_type(self) -> str:
        return f"{self.name}_options"

    @property
    def head(self) -> str:
        return text.declare(self.returns.spelling if self.returns else "void", self.name)


def lower(function: Function, library: Library, types: TypeMap) -> CFunction:
    prefix = library.c_prefix
    name = naming.function(prefix, function)
    owner = types.of(Named(function.owner, Category.OBJECT)) if function.owner else None
    constructs = function.role is Role.CONSTRUCTOR

    positional: list[Member] = []
    options: list[Member] = []
    arguments: list[Argument] = []
    if owner and function.has_receiver:
        positional.append(Member("self", "self", owner))
        arguments.append(Argument(positional[0], "&self"))
    elif owner and constructs and library.objects[owner.word].extensible:
        plain_instance = Member("self", "self", types.of(Primitive.ANY), zero="NONE")
        arguments.append(Argument(plain_instance, f"&({prefix}_value){{0}}"))
    for param in function.params:
        is_option = not param.required and not param.variadic
        member = types.member(param, is_option)
        (options if is_option else positional).append(member)
        arguments.append(Argument(member, f"&{'options->' * is_option}{member.name}"))

    parameters = [member.declaration for member in positional]
    tags = [f"@param {member.name} {member.doc}" for member in positional if member.doc]
    if options:
        parameters.append(f"const {name}_options *options")
    if function.returns and (note := types.note(function.returns)):
        tags.append(f"@return {note}")
    return CFunction(
        name=name,
        declared=function,
        doc="\n".join([function.doc, *tags]),
        parameters=(*parameters, f"{prefix}_frame *frame"),
        options=tuple(options),
        arguments=tuple(arguments),
        returns=owner if constructs else types.of(function.returns) if function.returns else None,
    )
