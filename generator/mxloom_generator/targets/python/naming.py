"""Python's names for what the spec declares."""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection, Iterable

_HELPERS = ("call", "call_located", "adapters", "converting", "types", "self", "method")
_BUILT_IN_TYPES = {"bool", "bytes", "dict", "float", "int", "list", "str", "tuple"}

IN_MODULES = {
    *("adapters", "annotations", "builtins", "call", "call_located", "property", "staticmethod"),
    *("converting", "overrides", "views"),
    *("types", "Any", "Callable", "ClassVar", "Hook", "HostArray", "Literal", "Mapping"),
    *("NamedTuple", "NumpyArray", "Object", "REQUIRED", "Scope", "Sequence", "StrPath"),
    *("TypeAlias", "Exception", "None", "True", "False"),
}
"""What generated modules use beside the spec's own names."""
IN_CLASSES = {"dispose", "property", "staticmethod", "builtins", "views"}


def public(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def parameter(name: str) -> str:
    return f"{name}_" if name in _HELPERS else public(name)


def shadowed(names: Iterable[str]) -> set[str]:
    """The built-in types that these names hide."""
    return _BUILT_IN_TYPES.intersection(names)


def unshadowed(annotation: str, hidden: Collection[str]) -> str:
    if not hidden:
        return annotation
    return re.sub(rf"\b(?=(?:{'|'.join(hidden)})\b)", "builtins.", annotation)
