"""Haskell's names for the spec's declarations."""

from __future__ import annotations

import re
from functools import cache

from mxloom_generator.model import Constant, Function, Library, Role
from mxloom_generator.rendering import camel_case, pascal_case, without_accents
from mxloom_generator.targets.haskell import idioms

_KEYWORDS = frozenset(
    {"case", "class", "data", "default", "deriving", "do", "else", "foreign", "if", "import"}
    | {"in", "infix", "infixl", "infixr", "instance", "let", "module", "newtype", "of", "then"}
    | {"type", "where", "forall", "family", "role"}
)


RESERVED_TYPES = set(
    """Accepts AnyValue Arg ArgName Args Bool Bounded ByteString CallStack Callback Char Copyable
    Double Either Element Enum Eq Exception Extends FilePath Float FromValue Half Handle
    HasCallStack HostArray IO IOError Idioms Int Integer Internal IsError IsObject Many Map Maybe
    Monad Monoid Nested Num Object Operators Optional Ord Ordering Overrides Rational Read Real
    Required Shape Show String Topics TypeError Value Word""".split()  # noqa: SIM905
)
RESERVED_CONSTRUCTORS = set(
    """ArrayValue BoolValue BytesValue ClosureValue ExceptionValue False FloatValue IntValue Just
    Left ListValue MapValue Nil NoneValue Nothing ObjectValue Omitted Right StringValue True
    TupleValue describe display dispose downcast errorCallStack errorMessage fromAny inherited keep
    deepCopy deepCopySharingOverrides fromBytes toBytes
    setLogHandler toAny toObject upcast withDisposal withObject""".split()  # noqa: SIM905
)
"""And the functions that the package's own module has beside the spec's."""


def identifier(name: str) -> str:
    spelled = camel_case(name)
    return f"{spelled}_" if spelled in _KEYWORDS else spelled


def local(name: str) -> str:
    """The prime keeps it from shadowing a member of the same name."""
    return f"{camel_case(name)}'"


@cache
def label(name: str) -> str:
    """An enum's value may hold what a label cannot."""
    spelled = re.sub(r"\W+", "_", without_accents(name).lower(), flags=re.ASCII)
    return f"_{spelled}" if spelled[0].isdigit() else spelled


def function(declared: Function) -> str:
    if declared.role is Role.CONSTRUCTOR:
        return f"new{declared.owner}"
    if declared.role is Role.SETTER:
        return identifier(f"{'assign' if declared.has_namesake else 'set'}_{declared.name}")
    return identifier(declared.name)


def enum_constructor(enum: str, value: str) -> str:
    return enum + pascal_case(value)


def record_field(record: str, field: str) -> str:
    return camel_case(record) + pascal_case(field)


def namespace_module(library: Library, namespace: str) -> str:
    """A namespace that is called like a class shares that class's module."""
    parts = (pascal_case(part) for part in namespace.split(".") if part)
    names = idioms.current().module_names
    spelled = (names.get(p.lower()) or library.class_like(p) or p for p in parts)
    return ".".join([library.packages["haskell"], *spelled])


def class_module(library: Library, name: str) -> str:
    return f"{library.packages['haskell']}.{name}"


def public_module(library: Library, declared: Function) -> str:
    """Where users find a function."""
    if declared.role is Role.CONSTRUCTOR:
        return library.packages["haskell"]
    if declared.owner:
        return class_module(library, declared.owner)
    return namespace_module(library, declared.namespace)


def constant(value: Constant) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(constant, value))}]"
    return string(value) if isinstance(value, str) else repr(value)


def string(text: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", text)
    # The empty escape keeps a digit that follows from joining the number.
    return '"' + re.sub(r"[^ -~]", lambda found: f"\\{ord(found[0])}\\&", escaped) + '"'
