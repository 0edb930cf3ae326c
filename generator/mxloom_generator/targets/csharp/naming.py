"""The spec's names and docs in C#'s conventions."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache
from xml.sax.saxutils import escape

from mxloom_generator.model import Library
from mxloom_generator.problems import Location
from mxloom_generator.rendering import pascal_case, words, wrap

_KEYWORDS = set(
    """abstract as base bool break byte case catch char checked class const continue decimal default
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if
    implicit in int interface internal is lock long namespace new null object operator out override
    params private protected public readonly ref return sbyte sealed short sizeof stackalloc static
    string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual
    void volatile while""".split()  # noqa: SIM905
)
_PARAMETERS = {"out": "output", "params": "parameters"}

# Words that MXNet runs together.
_COMPOUNDS = {
    compound.lower(): compound
    for compound in """AllReduce ArgMax ArgMin AsType CopyTo DType DTypes FromBuffer KVStore NDim
    PushPull SetAttr SwapAxes ToJson ToStype WaitAll""".split()  # noqa: SIM905
}

# Names that would be ambiguous beside those that every C# project imports.
_TYPES = {"Monitor": "ExecutorMonitor"}
_HOLDERS = {
    "base": "Library",
    "nd": "ND",
    "nd.contrib": "NDContrib",
    "nd.linalg": "NDLinalg",
    "nd.random": "NDRandom",
    "nd.sparse": "Sparse",
    "name": "Naming",
    "random": "Rand",
}


RESERVED_TYPES = set(
    """Action Array Blank Calls Catalog Decoder Delegate Dictionary Encoder Enum Exception Func Hook
    Cycles Host HostArray IRecord IWrapper Interop List Log Many Native NativeCaller NativeResult
    NativeValue ObjectHandle Origin RuntimeObject Scope Shape String System Tag Type Values
    Wrappers LiveDictionary LiveList Copier Copying Background CancellationToken IHostSubclass
    Stream Streams Task TypedOptions""".split()  # noqa: SIM905
)
RESERVED_MEMBERS = set(
    """AllocatedAs Calls Construct DescribeSubclass Dispose Equals Finalize GetHashCode GetType
    Handle HostArray IsDisposed IsSubclass ToString""".split()  # noqa: SIM905
)


@cache
def member(name: str) -> str:
    if name[:1].isupper() and name.isalnum():
        return name
    return "".join(_COMPOUNDS.get(word, word.capitalize()) for word in words(name))


@cache
def parameter(name: str) -> str:
    first, *rest = words(_PARAMETERS.get(name, name))
    written = first + member("_".join(rest))
    return f"@{written}" if written in _KEYWORDS else written


def enum_member(value: str) -> str:
    """A value without an ASCII letter at its start is no name by itself."""
    name = pascal_case(value.lower())
    return name if name[:1].isalpha() else f"Value{name}"


def type_name(name: str) -> str:
    return _TYPES.get(name, name)


def exception(name: str) -> str:
    return name.removesuffix("Error") + "Exception"


def holder(library: Library, namespace: str) -> str:
    """The class that has a namespace's functions: the spec's of that name, or a static one."""
    if not namespace:
        # Acronyms of two letters are written in capitals.
        short = library.shorthand
        name = short.upper() if len(short) <= 2 else pascal_case(short)
        # A class that had the name of its namespace could not be reached by it.
        return "Api" if name == library.packages["csharp"] else name
    same = library.class_like(namespace)
    return type_name(same) if same else _HOLDERS.get(namespace, pascal_case(namespace))


def type_names(library: Library) -> Iterator[tuple[str, Location]]:
    for table in (
        library.enums,
        library.unions,
        library.records,
        library.callbacks,
        library.objects,
    ):
        yield from ((type_name(each.name), each.location) for each in table.values())
    yield from ((exception(each.name), each.location) for each in library.errors.values())
    for name in sorted({function.namespace for function in library.functions}):
        if not library.class_like(name):
            yield holder(library, name), library.namespaces[name].location


def xml_text(text: str) -> str:
    def code(match: re.Match[str]) -> str:
        is_name = re.fullmatch(r"[a-z]+(_[a-z]+)+", match[1]) and match[1] != "ctx_group"
        return f"<c>{parameter(match[1]) if is_name else match[1]}</c>"

    return re.sub(r"`([^`]+)`", code, escape(text))


def string(text: str) -> str:
    return json.dumps(text)


def project_text(text: str) -> str:
    """For a property of a project, in which MSBuild would expand `$(...)` and its kin."""
    return escape(re.sub(r"[%$@]", lambda found: f"%{ord(found[0]):X}", " ".join(text.split())))


def element(tag: str, text: str, indent: int, attributes: str = "") -> list[str]:
    lines = wrap(xml_text(text), 116 - indent)
    one_line = f"/// <{tag}{attributes}>{' '.join(lines)}</{tag}>"
    if len(one_line) + indent <= 120:
        return [one_line]
    return [f"/// <{tag}{attributes}>", *(f"/// {x}".rstrip() for x in lines), f"/// </{tag}>"]


def summary(text: str, indent: int) -> str:
    return "\n".join(element("summary", text, indent))
