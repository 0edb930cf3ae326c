"""The C declaration of each parameter, and the expression that passes it to the runtime."""

from __future__ import annotations

from mxloom_mxnet.libmxnet.signatures import C_TYPES, Function, Parameter


def declarations(function: Function) -> list[str]:
    return [_declaration(each) for each in function.parameters.values()] or ["void"]


def _declaration(parameter: Parameter) -> str:
    base = C_TYPES.get(parameter.type, "void *")
    stars = "*" * (parameter.depth + (parameter.mode != "in"))
    if parameter.mode == "in" and parameter.depth and not base.endswith("*"):
        base = f"const {base}"
    name = parameter.name.lstrip("_")
    unused = " UNUSED" if name != parameter.name else ""
    return f"{base}{'' if base.endswith('*') else ' '}{stars}{name}{unused}"


def arguments(function: Function) -> list[str]:
    """The inputs, and then the address of each result, followed by that of its length."""
    addresses = [name for each in function.results for name in (each.name, each.length) if name]
    return [
        *(_input(function, each) for each in function.inputs),
        *(f"mx_address({name})" for name in addresses),
    ]


def _input(function: Function, parameter: Parameter) -> str:
    name, kind = parameter.name, parameter.type if parameter.type in C_TYPES else "handle"
    if parameter.mode == "inout":
        name = f"{name} ? *{name} : NULL"
    if kind == "bytes":
        return f"mx_bytes({name}, {_length(function, parameter)})"
    if parameter.depth:
        return f"mx_{kind}_list(&call, {name}, {_length(function, parameter)})"
    if kind in ("pointer", "callback"):
        return f"mx_address({name})"
    return f"mx_{kind if kind in ('string', 'handle', 'bool') else 'integer'}({name})"


def _length(function: Function, parameter: Parameter) -> str:
    source = function.parameters[parameter.length or ""]
    name = source.name
    if source.depth:
        return f"{source.length} && {name} ? {name}[{source.length}] : 0"
    if source.mode == "inout":
        return f"{name} ? *{name} : -1"
    if parameter.adjustment == "+1":
        return f"{name} ? {name} + INT64_C(1) : 0"
    return f"{name} ? {name} : 1" if parameter.adjustment else name
