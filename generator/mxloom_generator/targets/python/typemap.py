"""The spec's types as Python annotations, and the adapters that their values need."""

from __future__ import annotations

from collections.abc import Mapping

from mxloom_generator.model import Library
from mxloom_generator.rendering import python_literal
from mxloom_generator.targets.python import idioms
from mxloom_generator.typesystem import (
    SHAPE,
    Category,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    Type,
)

_PRIMITIVES = {
    Primitive.STRING: "str",
    Primitive.PATH: "StrPath",
    Primitive.AXIS: "int",
    Primitive.INDEX: "int",
    Primitive.ARRAY: "HostArray",
    Primitive.ANY: "Any",
    Primitive.SCOPE: "Scope",
}


def accepted(type_: Type) -> str:
    match type_:
        case Primitive():
            return _PRIMITIVES.get(type_, type_.value)
        case OptionalOf(item):
            return f"{accepted(item)} | None"
        case ListOf(item, lone):
            sequence = f"Sequence[{accepted(item)}]"
            alone = item.item if isinstance(item, OptionalOf) else item
            return f"{accepted(alone)} | {sequence}" if lone else sequence
        case MapOf(key, value):
            return f"Mapping[{accepted(key)}, {accepted(value)}]"
        case Named(name):
            return name


def returned(type_: Type | None) -> str:
    """A union comes back as `Any`, since the arguments decide which alternative it is."""
    match type_:
        case None:
            return "None"
        case OptionalOf(item):
            return "Any" if returned(item) == "Any" else f"{returned(item)} | None"
        case ListOf(item):
            return "tuple[int, ...]" if type_ == SHAPE else f"list[{returned(item)}]"
        case MapOf(key, value):
            return f"dict[{returned(key)}, {returned(value)}]"
        case Named(name, category) if category is Category.UNION or name in idioms.INCOMING:
            return "Any"
        case Primitive.ARRAY:
            return "NumpyArray"
    return accepted(type_)


def aliases(library: Library) -> dict[str, str]:
    result = {
        name: idioms.ANNOTATIONS.get(
            name, f"Literal[{', '.join(map(python_literal, enum.values))}]"
        )
        for name, enum in library.enums.items()
    }
    for name, union in library.unions.items():
        result[name] = " | ".join(
            f"{accepted(t)} | tuple[Any, ...]"
            if isinstance(t, Named) and t.category is Category.RECORD
            else accepted(t)
            for t in union.alternatives
        )
    for name, callback in library.callbacks.items():
        params = ", ".join(returned(param.type) for param in callback.params)
        annotation = f"Callable[[{params}], {accepted(callback.returns or Primitive.ANY)}]"
        result[name] = idioms.ANNOTATIONS.get(name, annotation)
    return result


def incoming(library: Library, type_: Type | None, value: str) -> str:
    """The expression that gives `value`, which came from the runtime, its Python form."""
    adapters = {name: f"adapters.{adapter}" for name, adapter in idioms.INCOMING.items()}
    adapters |= {name: f"types.{name}.adopt" for name in library.records}
    return _adapted(adapters, type_, value)


def outgoing(type_: Type | None, value: str) -> str:
    return _adapted({name: f"adapters.{to}" for name, to in idioms.OUTGOING.items()}, type_, value)


def _adapted(adapters: Mapping[str, str], type_: Type | None, value: str) -> str:
    match type_:
        case Named(name) if name in adapters:
            return f"{adapters[name]}({value})"
        case OptionalOf(item):
            return _adapted(adapters, item, value)
        case ListOf(Named(name)) if name in adapters:
            return f"adapters.each({adapters[name]}, {value})"
    return value
