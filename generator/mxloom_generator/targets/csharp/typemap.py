"""The spec's types and constants in C#."""

from __future__ import annotations

import json
import math

from mxloom_generator.model import Constant, Param
from mxloom_generator.targets.csharp import naming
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
    Primitive.BOOL: "bool",
    Primitive.INT: "long",
    Primitive.AXIS: "long",
    Primitive.INDEX: "long",
    Primitive.FLOAT: "double",
    Primitive.STRING: "string",
    Primitive.PATH: "string",
    Primitive.BYTES: "byte[]",
    Primitive.ARRAY: "Array",
    Primitive.ANY: "object?",
    Primitive.SCOPE: "Scope",
}


def type_of(type_: Type | None, accepting: bool = False) -> str:
    match type_:
        case None:
            return "void"
        case Primitive():
            return _PRIMITIVES[type_]
        case OptionalOf(item):
            return type_of(item, accepting).removesuffix("?") + "?"
        case ListOf(item, lone):
            container = "Many" if lone and accepting else "IReadOnlyList"
            return "Shape" if type_ == SHAPE else f"{container}<{type_of(item, accepting)}>"
        case MapOf(key, value):
            return f"IReadOnlyDictionary<{type_of(key)}, {type_of(value, accepting)}>"
        case Named(name):
            return naming.type_name(name)


def concrete(type_: Type) -> str:
    """Replaces each interface with a class, since C# has implicit conversions only from classes."""
    match type_:
        case ListOf(item) if type_ != SHAPE:
            return f"{concrete(item)}[]"
        case MapOf(key, value):
            return f"Dictionary<{type_of(key)}, {concrete(value)}>"
    return type_of(type_)


def encodable(expression: str, type_: Type | None) -> str:
    """Marks an array, since a .NET vector would otherwise be sent as a list or as bytes."""
    is_array = type_ in (Primitive.ARRAY, OptionalOf(Primitive.ARRAY))
    return f"HostArray.Around({expression})" if is_array else expression


def literal(value: Constant, type_: Type) -> str | None:
    """None for a default that C# cannot write as a constant."""
    if value is None:
        return "null"
    match type_.item if isinstance(type_, OptionalOf) else type_:
        case Named(name, Category.ENUM):
            return f"{name}.{naming.enum_member(str(value))}"
        case Primitive() if isinstance(value, float) and not math.isfinite(value):
            infinity = "double.PositiveInfinity" if value > 0 else "double.NegativeInfinity"
            return "double.NaN" if math.isnan(value) else infinity
        case Primitive() if not isinstance(value, tuple) and type_of(type_) != "object?":
            return json.dumps(value)
    return None


def declaration(param: Param) -> tuple[str, str | None]:
    """The type and the default. A struct's `default` stands for an argument that is left out."""
    written = type_of(param.type, accepting=True)
    if param.required:
        return written, None
    if param.variadic or param.keywords:
        return f"{written}?", "null"
    if default := literal(param.default, param.type):
        return written, default
    if written == "object?":
        return written, "null"
    return written.removesuffix("?").replace("IReadOnlyList", "Many", 1), "default"
