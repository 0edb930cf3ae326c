"""Python's names for what the spec declares."""

from __future__ import annotations

import keyword
import re
from collections.abc import Collection, Iterable

from mxloom_generator.model import Library

SUPPORT_MODULES = {
    *("adapters", "converting", "deprecating", "entering", "iterating", "timestamping"),
}
_HELPERS = ("call", "call_located", "types", "self", "method", *SUPPORT_MODULES)
_BUILT_IN_TYPES = {"bool", "bytes", "dict", "float", "int", "list", "str", "tuple"}

IN_MODULES = {
    *("adapters", "annotations", "builtins", "call", "call_located", "property", "staticmethod"),
    *("overrides", "views", *SUPPORT_MODULES),
    *("types", "Any", "Callable", "ClassVar", "Hook", "HostArray", "Literal", "Mapping"),
    *("NamedTuple", "NumpyArray", "Object", "REQUIRED", "Scope", "Sequence", "StrPath"),
    *("TypeAlias", "Exception", "None", "True", "False"),
}
"""What generated modules use beside the spec's own names."""
BY_FEATURE = {
    "constants": ("Final", "_startup"),
    "contexts": ("AbstractContextManager",),
    "iterators": ("Iterator",),
    "timestamps": ("datetime",),
    "typed_arrays": ("numpy",),
}
"""And what they use only in a library with that feature."""
IN_CLASSES = {"dispose", "property", "staticmethod", "builtins", "views"}


def in_modules(library: Library) -> set[str]:
    return IN_MODULES.union(*(BY_FEATURE.get(name, ()) for name in library.features))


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
