"""The spec's types and constants, as the support layer and the documentation spell them."""

from __future__ import annotations

import math
import re

from mxloom_generator.model import Constant
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.typesystem import (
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

_INTEGERS = (Primitive.AXIS, Primitive.INDEX)
_DOCUMENTED = {
    Primitive.BOOL: "Bool",
    Primitive.INT: "Int",
    Primitive.AXIS: "Int",
    Primitive.INDEX: "Int",
    Primitive.FLOAT: "Num",
    Primitive.STRING: "Str",
    Primitive.BYTES: "Bytes",
    Primitive.PATH: "Path",
    Primitive.TIMESTAMP: "EpochSeconds",
    Primitive.ARRAY: "ArrayData",
    Primitive.ANY: "Any",
    Primitive.SCOPE: "Any",
}


def notation(type_: Type) -> str:
    """What Internal::Types parses. It has no spaces."""
    match type_:
        case OptionalOf(item):
            return f"{notation(item)}?"
        case ListOf(item, takes_lone_item):
            return f"{'many' if takes_lone_item else 'list'}<{notation(item)}>"
        case MapOf(key, value):
            return f"map<{notation(key)},{notation(value)}>"
        case TupleOf(items):
            return f"tuple<{','.join(map(notation, items))}>"
        case ArrayOf():
            return "array"
        case IteratorOf(item):
            return f"iterator<{notation(item)}>"
        case ContextOf(given) if given:
            return f"context<{notation(given)}>"
    return "int" if type_ in _INTEGERS else str(type_)


def documented(names: Names, type_: Type) -> str:
    """In the style of Mouse's type constraints."""
    library = names.library
    match type_:
        case Primitive():
            return _DOCUMENTED[type_]
        case OptionalOf(item):
            return f"Maybe[{documented(names, item)}]"
        case ListOf(item, takes_lone_item):
            inner = documented(names, item)
            return f"OneOrMany[{inner}]" if takes_lone_item else f"ArrayRef[{inner}]"
        case MapOf(_, value):
            return f"HashRef[{documented(names, value)}]"
        case TupleOf(items):
            return f"Tuple[{', '.join(documented(names, each) for each in items)}]"
        case ArrayOf(element):
            return f"ArrayData[{element}]"
        case IteratorOf(item):
            return f"Iterator[{documented(names, item)}]"
        case ContextOf(given):
            return f"Manager[{documented(names, given)}]" if given else "Manager"
        case Named(name, Category.ENUM):
            return " | ".join(map(literal, library.enums[name].values))
        case Named(name, Category.UNION):
            return " | ".join(documented(names, a) for a in library.unions[name].alternatives)
        case Named(name, Category.CALLBACK):
            return f"sub ({', '.join(f'${p.name}' for p in library.callbacks[name].params)})"
    return type_.name


def _escape(found: re.Match[str]) -> str:
    return f"\\{found[0]}" if " " <= found[0] <= "~" else f"\\N{{U+{ord(found[0]):X}}}"


def literal(value: Constant) -> str:
    if value is None:
        return "undef"
    if isinstance(value, tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, str) and not (value.isascii() and value.isprintable()):
        return '"' + re.sub(r'["$@\\]|[^ -~]', _escape, value) + '"'
    if isinstance(value, float) and not math.isfinite(value):
        return literal(repr(value).replace("inf", "Inf").replace("nan", "NaN"))
    if isinstance(value, str):
        return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
    return str(int(value)) if isinstance(value, bool) else repr(value)
