"""Julia's names for what the spec declares."""

from __future__ import annotations

import uuid

from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.rendering import pascal_case, snake_case
from mxloom_generator.targets.julia import idioms, reserved

_RESERVED = frozenset(
    "baremodule begin break catch const continue do else elseif end export false finally for "  # noqa: SIM905
    "function global if import let local macro module nothing quote return struct true try using "
    "while".split()
)
_PARAMETER_NAMES = {"begin": "start", "end": "stop"}
_IN_EVERY_MODULE = ("eval", "include")
_NOT_EXTENSIBLE = frozenset(
    "applicable fieldtype getfield invoke isa isdefined iterate nfields setfield! throw tuple "  # noqa: SIM905
    "typeof".split()
)
"""Built-in functions take no methods, and `iterate` has a protocol to keep."""

ELEMENT_TYPE_ENUM = "DType"
"""The enum whose values are written as Julia's own types."""


def identifier(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name


def type_name(name: str) -> str:
    return idioms.current().type_names.get(name, name)


def extends_base(function: Function) -> bool:
    """A method that has the name of one of Base's functions is a method of that function."""
    name = function_name(function)
    known = idioms.current().base_functions
    is_method = function.role in (Role.METHOD, Role.STATIC)
    return is_method and (name in known or name in reserved.from_base() - _NOT_EXTENSIBLE)


def concrete_name(library: Library, name: str) -> str:
    """A class with subclasses is abstract in Julia, so its own instances need another type."""
    if len(library.family(name)) == 1 and not library.objects[name].is_interface:
        return type_name(name)
    return idioms.current().plain_type_names.get(name, f"Plain{type_name(name)}")


def package_uuid(name: str) -> uuid.UUID:
    return uuid.uuid5(uuid.NAMESPACE_OID, f"mxloom.julia.{name}")


def constant_name(name: str) -> str:
    return snake_case(name).upper()


def module_name(namespace: str) -> str:
    usual = "" if namespace == "base" else pascal_case(namespace)
    return idioms.current().module_names.get(namespace, usual)


def parameter_name(param: Param) -> str:
    return identifier(_PARAMETER_NAMES.get(param.name, param.name))


def function_name(function: Function) -> str:
    if function.key in idioms.current().function_names:
        return idioms.current().function_names[function.key]
    if function.role in (Role.GETTER, Role.SETTER):
        return identifier(function.name)
    if function.role is Role.CONSTRUCTOR:
        return type_name(str(function.owner))
    name = function.name
    if function.operator:
        name = snake_case(function.operator.name if function.owner else function.name)
    changes = function.mutates or function.key in idioms.current().changes_an_argument
    if changes:
        return f"{name}!"
    return f"{name}_" if name in _IN_EVERY_MODULE else identifier(name)


def override_keyword(library: Library, method: Function) -> str:
    """The constructors' keyword for a method, which gives way to a parameter of the same name."""
    taken = {
        parameter_name(param)
        for cls in library.objects.values()
        if cls.constructor
        and any(function.overridable for function in cls.functions())
        and any(ancestor.name == method.owner for ancestor in library.lineage(cls.name))
        for param in cls.constructor.params
    }
    name = identifier(method.name)
    return f"override_{name}" if name in taken else name


def receiver_name(owner: str, params: tuple[Param, ...] = ()) -> str:
    name = identifier(snake_case(type_name(owner)).rpartition("_")[2])
    return "self" if name in map(parameter_name, params) else name
