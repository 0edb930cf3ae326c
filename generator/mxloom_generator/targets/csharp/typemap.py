"""The spec's types and constants in C#."""

from __future__ import annotations

import json
import math
import re

from mxloom_generator.model import Constant, Param
from mxloom_generator.targets.csharp import naming
from mxloom_generator.typesystem import (
    SHAPE,
    ArrayOf,
    Category,
    ContextOf,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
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
    Primitive.TIMESTAMP: "DateTimeOffset",
    Primitive.ARRAY: "Array",
    Primitive.ANY: "object?",
    Primitive.SCOPE: "Scope",
}
_ELEMENTS = {
    "float32": "float",
    "float64": "double",
    "float16": "Half",
    "bool": "bool",
    "uint8": "byte",
    "int8": "sbyte",
    "int32": "int",
    "int64": "long",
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
        case TupleOf(items):
            return f"({', '.join(type_of(each, accepting) for each in items)})"
        case ArrayOf(element, rank):
            return f"{_ELEMENTS[element]}[{',' * (rank - 1)}]" if rank else "Array"
        case IteratorOf(item):
            return f"IEnumerable<{type_of(item)}>"
        case ContextOf(given):
            return f"Managed<{type_of(given)}>" if given else "Managed"
        case Named(name):
            return naming.type_name(name)


def concrete(type_: Type) -> str:
    """Replaces each interface with a class, since C# has implicit conversions only from classes."""
    match type_:
        case ListOf(item) if type_ != SHAPE:
            # The outermost brackets come first.
            return re.sub(r"((?:\[,*\])*)$", r"[]\1", concrete(item), count=1)
        case MapOf(key, value):
            return f"Dictionary<{type_of(key)}, {concrete(value)}>"
    return type_of(type_)


def encodable(expression: str, type_: Type | None) -> str:
    """Marks an array, since a .NET vector would otherwise be sent as a list or as bytes."""
    inner = type_.item if isinstance(type_, OptionalOf) else type_
    return f"HostArray.Around({expression})" if is_array(inner) else expression


def is_array(type_: Type | None) -> bool:
    return type_ is Primitive.ARRAY or isinstance(type_, ArrayOf)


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
    if written == "object?" or written.startswith("("):
        return f"{written.removesuffix('?')}?", "null"
    return written.removesuffix("?").replace("IReadOnlyList", "Many", 1), "default"
