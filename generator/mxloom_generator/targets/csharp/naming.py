"""The spec's names in C#'s conventions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from mxloom_generator import plugins
from mxloom_generator.model import Function, Library
from mxloom_generator.problems import Location
from mxloom_generator.rendering import pascal_case, words
from mxloom_generator.targets.csharp import idioms

_KEYWORDS = set(
    """abstract as base bool break byte case catch char checked class const continue decimal default
    delegate do double else enum event explicit extern false finally fixed float for foreach goto if
    implicit in int interface internal is lock long namespace new null object operator out override
    params private protected public readonly ref return sbyte sealed short sizeof stackalloc static
    string struct switch this throw true try typeof uint ulong unchecked unsafe ushort using virtual
    void volatile while""".split()  # noqa: SIM905
)
_PARAMETERS = {"out": "output", "params": "parameters"}

# Words that numerical libraries run together.
_COMPOUNDS = {
    compound.lower(): compound
    for compound in """AllReduce ArgMax ArgMin AsType CopyTo DType DTypes FromBuffer KVStore NDim
    PushPull SetAttr SwapAxes ToJson ToStype WaitAll""".split()  # noqa: SIM905
}

# Names that would be ambiguous beside those that every C# project imports.
_HOLDERS = {"base": "Library", "random": "Rand"}

RESERVED_TYPES = set(
    """Action Array Blank Calls Catalog Decoder Delegate Dictionary Encoder Enum Exception Func Hook
    Cycles Host HostArray IRecord IWrapper Interop List Log Many Native NativeCaller NativeResult
    NativeValue ObjectHandle Origin RuntimeObject Scope Shape String System Tag Type Values
    Wrappers LiveDictionary LiveList Copier Copying Background CancellationToken IHostSubclass
    Stream Streams Task TypedOptions""".split()  # noqa: SIM905
)
# The support code uses these types of .NET, which a declaration of the same name would hide.
RESERVED_TYPES |= set(
    """Activator AppContext ArgumentException ArgumentNullException Assembly Attribute
    AttributeTargets BindingFlags BitConverter Buffer Console ConstructorInfo DateTime
    DateTimeOffset DictionaryEntry Directory DirectoryInfo Enumerable EnumerationOptions Environment
    FieldInfo File FileStream GC GCHandle Half HashCode IConvertible IDictionary IDisposable
    IEnumerable IEnumerator IList ITuple Interlocked InvalidCastException InvalidOperationException
    LayoutKind Math MemberInfo MemoryMarshal MemoryStream MethodInfo NativeLibrary NativeMemory
    Nullable ObjectDisposedException Obsolete ParameterInfo Path RuntimeHelpers TaskScheduler Thread
    Unsafe WeakReference""".split()  # noqa: SIM905
)
RESERVED_MEMBERS = set(
    """AllocatedAs Calls Construct DescribeSubclass Dispose Equals Finalize GetHashCode GetType
    Handle HostArray IsDisposed IsSubclass ToString""".split()  # noqa: SIM905
)
IN_EXCEPTIONS = {
    *("Data", "HelpLink", "HResult", "InnerException", "Message", "Source", "StackTrace"),
    *("TargetSite", "GetType", "ToString"),
}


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
    library = plugins.current_library()
    is_interface = library and name in library.objects and library.objects[name].is_interface
    return idioms.current().type_names.get(name, f"I{name}" if is_interface else name)


def function_name(function: Function) -> str:
    """A constant's capitals say nothing in C#."""
    return member(
        function.name.lower() if function.constant and function.name.isupper() else function.name
    )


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
    holders = {**_HOLDERS, **idioms.current().holders}
    return type_name(same) if same else holders.get(namespace, pascal_case(namespace))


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
