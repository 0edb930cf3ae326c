"""How Julia writes a call."""

from __future__ import annotations

from mxloom_generator.model import Function, Library, Param, Role, Typing
from mxloom_generator.signatures import Signature, required_names
from mxloom_generator.targets.julia import idioms, naming
from mxloom_generator.targets.julia.arguments import arrange
from mxloom_generator.targets.julia.typemap import TypeMap
from mxloom_generator.typesystem import Primitive

TYPING = Typing.STATIC


def describe(library: Library, function: Function) -> Signature | None:
    if function.operator and function.owner:
        return None
    name = naming.function_name(function)
    is_qualified = (
        function.role is Role.CONSTRUCTOR
        and function.namespace in idioms.current().qualified_namespaces
    )
    if is_qualified or not function.owner:
        name = f"{naming.module_name(function.namespace)}.{name}".lstrip(".")
    arranged, types = arrange(function), TypeMap(library)

    def written(param: Param) -> str:
        own = naming.parameter_name(param)
        if param.variadic or param.keywords:
            return f"{own}..."
        return own if param.required else f"{own}={types.literal(param.type, param.default)}"

    leading = ["body"] * (function.returns is Primitive.SCOPE) + ["x"] * function.has_receiver
    if function.role is Role.STATIC:
        leading.append(naming.type_name(str(function.owner)))
    leading += [*map(naming.parameter_name, arranged.required), *map(written, arranged.optional)]
    keywords = ", ".join(map(written, arranged.keywords))
    text = f"{name}({', '.join(leading)}{keywords and '; '}{keywords})"
    if function.constant:
        text = name
    return Signature(
        name=name,
        text=f"x.{name}" if function.role in (Role.GETTER, Role.SETTER) else text,
        positions=[param.name for param in (*arranged.required, *arranged.optional)],
        labels={p.name: naming.parameter_name(p) for p in arranged.keywords if not p.keywords},
        required={*(param.name for param in arranged.required), *required_names(function)},
    )
