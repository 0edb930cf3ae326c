"""The operator table as programs can list it, and calls of an operator by its name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi import types
from mxloom_runtime.core.errors import BadTypeError
from mxloom_runtime.generated.operators import DEFINITIONS
from mxloom_runtime.operators import table
from mxloom_runtime.operators.text import from_text, to_text

_TYPE_NAMES: dict[types.Type, str] = {types.BOOL: "boolean", types.INT: "int", types.FLOAT: "float"}


def operator_names() -> list[str]:
    return sorted(name for each in DEFINITIONS for name in (each.name, *each.aliases))


def operator_arguments(name: str) -> dict[str, str]:
    declared = table.definition(name)
    described = {each.name: "NDArray-or-Symbol" + "[]" * each.variadic for each in declared.inputs}
    for param in declared.params:
        is_required = param.default is types.REQUIRED
        need = "required" if is_required else f"optional, default={to_text(param.default)}"
        described[param.name] = f"{_type_name(param.type)}, {need}"
    return described


def _type_name(type_: types.Type) -> str:
    type_ = type_.resolved()
    if isinstance(type_, types.Optional):
        return f"{_type_name(type_.item)} or None"
    if isinstance(type_, types.List):
        return f"tuple of <{_type_name(type_.item)}>"
    if isinstance(type_, types.Enum):
        return "{" + ", ".join(map(repr, sorted(type_.values))) + "}"
    return _TYPE_NAMES.get(type_, "string")


def by_argument(name: str, inputs: Sequence[Any], named: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments of an operator's function. Inputs may be among the named ones too."""
    declared = table.definition(name)
    params = {param.name: param for param in declared.params}
    input_names = [each.name for each in declared.inputs]
    known = {*params, *input_names, "name", "attr", declared.count_param}
    for unknown in sorted(named.keys() - known):
        raise BadTypeError(f"{name} has no argument '{unknown}'")
    arguments: dict[str, Any] = dict.fromkeys([*input_names, "name", "attr"])
    for key, value in named.items():
        is_text = key in params and isinstance(value, str)
        arguments[key] = from_text(value, params[key].type) if is_text else value
    if declared.variadic:
        return {**arguments, input_names[0]: inputs}
    if len(inputs) > len(input_names):
        raise BadTypeError(f"{name} takes {len(input_names)} inputs, not {len(inputs)}")
    return arguments | dict(zip(input_names, inputs, strict=False))
