"""Maps the spec's types to Julia's: parameter types, result types and ABI conversions."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass

from mxloom_generator.model import Constant, Library
from mxloom_generator.targets.julia import naming
from mxloom_generator.targets.julia.naming import constant_name, type_name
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

# The parameter type, the result type, and the descriptor for converting across the ABI.
_PRIMITIVES = {
    Primitive.BOOL: ("Bool", "Bool", "Bool"),
    Primitive.INT: ("Integer", "Int", "Int"),
    Primitive.FLOAT: ("Real", "Float64", "Float64"),
    Primitive.STRING: ("AbstractString", "String", "String"),
    Primitive.PATH: ("AbstractString", "String", "String"),
    Primitive.BYTES: ("AbstractVector{UInt8}", "Vector{UInt8}", "BYTES"),
    Primitive.AXIS: ("Dimension", "Dimension", "AXIS"),
    Primitive.INDEX: ("Integer", "Int", "INDEX"),
    Primitive.TIMESTAMP: ("DateTime", "DateTime", "TIMESTAMP"),
    Primitive.ARRAY: ("AbstractArray", "Array", "ARRAY"),
    Primitive.ANY: ("Any", "Any", "Any"),
    Primitive.SCOPE: ("Any", "Any", "Any"),
}
_CONVERTED = (
    Primitive.BYTES,
    Primitive.AXIS,
    Primitive.INDEX,
    Primitive.ARRAY,
    Primitive.TIMESTAMP,
)


def string_literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("$", "\\$")


def tuple_literal(items: list[str]) -> str:
    return f"({', '.join(items)}{',' * (len(items) == 1)})"


def _union(members: list[str]) -> str:
    names = list(dict.fromkeys(members))
    if "Any" in names:
        return "Any"
    if "Real" in names and "Integer" in names:
        names.remove("Integer")
    return names[0] if len(names) == 1 else f"Union{{{','.join(names)}}}"


@dataclass(frozen=True)
class TypeMap:
    library: Library

    def argument(self, type_: Type) -> str:
        return _union(self._accepted(type_))

    def result(self, type_: Type) -> str:
        return _union(self._returned(type_))

    def crossing(self, type_: Type) -> str:
        """An expression for the type descriptor that `to_wire` and `from_wire` take."""
        match type_:
            case Primitive():
                return _PRIMITIVES[type_][2]
            case OptionalOf(item):
                return f"Maybe({self.crossing(item)})"
            case ListOf(item, lone, per_axis):
                word = "PerAxis" if per_axis else "Many" if lone else "ListOf"
                return "SHAPE" if type_ == SHAPE else f"{word}({self.crossing(item)})"
            case MapOf(key, value):
                return f"MapOf({self.crossing(key)}, {self.crossing(value)})"
            case TupleOf(items):
                return f"TupleOf({', '.join(map(self.crossing, items))})"
            case ArrayOf():
                return "ARRAY"
            case IteratorOf(given) | ContextOf(given):
                return self.crossing(given) if given else "Nothing"
            case Named(name, Category.ENUM):
                return "ELEMENT_TYPE" if name == naming.ELEMENT_TYPE_ENUM else "CHOICE"
            case Named(name, Category.OBJECT):
                return type_name(name)
        return constant_name(type_.name)

    def sent(self, type_: Type, value: str) -> str:
        """`nothing` is sent as it is, whatever the crossing."""
        given = type_.item if isinstance(type_, OptionalOf) else type_
        return f"to_wire({self.crossing(given)}, {value})" if self._converts(type_) else value

    def is_received_as_is(self, type_: Type) -> bool:
        match type_:
            case OptionalOf(item):
                return self.is_received_as_is(item)
            case Named(_, category):
                return category is Category.OBJECT
        converted = (Primitive.AXIS, Primitive.INDEX, Primitive.TIMESTAMP)
        return isinstance(type_, Primitive | ArrayOf) and type_ not in converted

    def literal(self, type_: Type, value: Constant) -> str:
        is_kept = self.library.axis_order == "kept"
        match type_, value:
            case _, None:
                return "nothing"
            case OptionalOf(item), _:
                return self.literal(item, value)
            case ListOf(item, _, True), tuple(items):
                return tuple_literal(
                    [self.literal(item, each) for each in (items if is_kept else reversed(items))]
                )
            case TupleOf(parts), tuple(items):
                return tuple_literal(list(map(self.literal, parts, items)))
            case ListOf(item), tuple(items):
                return f"[{', '.join(self.literal(item, each) for each in items)}]"
            case ListOf(item), _:
                return self.literal(item, value)
            case Named(name, Category.UNION), _:
                return self.literal(self._alternative(name, value), value)
            case Named(name, Category.ENUM), str(choice):
                return self.choice(name, choice)
            case Primitive.AXIS, int(axis):
                axis = ~axis if is_kept else axis
                return str(-axis) if axis < 0 else f"LAST - {axis}" if axis else "LAST"
            case Primitive.INDEX, int(index):
                return str(index + (index >= 0))
            case _, bool(flag):
                return str(flag).lower()
            case _, str(text):
                return string_literal(text)
            case _, float(number) if not math.isfinite(number):
                return str(number).replace("inf", "Inf").replace("nan", "NaN")
        return repr(value).replace("e-0", "e-")

    def choice(self, enum: str, value: str) -> str:
        if enum == naming.ELEMENT_TYPE_ENUM:
            return value.capitalize().replace("Uint", "UInt")
        return f":{value}" if value.isidentifier() else f"Symbol({string_literal(value)})"

    def _alternative(self, union: str, value: Constant) -> Type:
        """The union's alternative that a default value belongs to."""
        for option in self.library.unions[union].alternatives:
            is_enum = isinstance(option, Named) and option.category is Category.ENUM
            if isinstance(value, str) and is_enum:
                return option
            if isinstance(value, tuple) and isinstance(option, ListOf | TupleOf):
                return option
        return Primitive.ANY

    def _converts(self, type_: Type) -> bool:
        match type_:
            case OptionalOf(item) | MapOf(_, item):
                return self._converts(item)
            case ListOf(item, _, per_axis):
                return per_axis or self._converts(item)
            case Named(name, Category.UNION):
                return any(map(self._converts, self.library.unions[name].alternatives))
            case Named(_, category):
                return category in (Category.RECORD, Category.CALLBACK)
        return type_ in _CONVERTED or isinstance(type_, TupleOf | ArrayOf)

    def _accepted(self, type_: Type) -> list[str]:
        match type_:
            case Primitive():
                return [_PRIMITIVES[type_][0]]
            case OptionalOf(item):
                return ["Nothing", *self._accepted(item)]
            case ListOf(item, lone):
                return [*(self._accepted(item) if lone else ()), "Items"]
            case MapOf():
                return ["Mapping"]
            case TupleOf():
                return ["Tuple", "Pair"]
            case ArrayOf(_, rank):
                return [f"AbstractArray{{<:Real{f',{rank}' if rank else ''}}}"]
            case Named(name, Category.UNION):
                options = self.library.unions[name].alternatives
                return [each for option in options for each in self._accepted(option)]
            case Named(name, Category.RECORD):
                return [type_name(name), "Fields"]
        return self._returned(type_)

    def _returned(self, type_: Type) -> list[str]:
        match type_:
            case Primitive():
                return [_PRIMITIVES[type_][1]]
            case OptionalOf(item):
                return ["Nothing", *self._returned(item)]
            case ListOf(item, _, per_axis):
                if per_axis:
                    return ["Dims" if type_ == SHAPE else "Tuple"]
                return [f"Vector{{{self.result(item)}}}"]
            case MapOf(key, value):
                return [f"Dict{{{self.result(key)},{self.result(value)}}}"]
            case TupleOf(items):
                return [f"Tuple{{{','.join(map(self.result, items))}}}"]
            case ArrayOf(element, rank):
                element_type = self.choice(naming.ELEMENT_TYPE_ENUM, element)
                return [f"Array{{{element_type}{f',{rank}' if rank else ''}}}"]
            case IteratorOf(item):
                return [f"LibraryIterator{{{self.result(item)}}}"]
            case ContextOf(given):
                return [f"Managed{{{self.result(given) if given else 'Nothing'}}}"]
            case Named(name, Category.UNION):
                options = self.library.unions[name].alternatives
                return [each for option in options for each in self._returned(option)]
            case Named(name, Category.ENUM):
                return ["DataType" if name == naming.ELEMENT_TYPE_ENUM else "Symbol"]
            case Named(_, Category.CALLBACK):
                return ["Function"]
        return [type_name(type_.name)]
