"""The further forms of a function: asynchronous, and with a span or a stream for its data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.targets.csharp import functions, naming
from mxloom_generator.targets.csharp.functions import MethodNode
from mxloom_generator.targets.csharp.text import summary
from mxloom_generator.targets.csharp.typemap import type_of
from mxloom_generator.typesystem import Primitive

_TOKEN = "CancellationToken cancellationToken = default"


def names(function: Function) -> list[str]:
    """The names of the members that a function becomes."""
    name = naming.function_name(function)
    return [name, f"{name}Async"] if function.long_running else [name]


def all_forms(library: Library, offered: Iterable[Function]) -> list[MethodNode]:
    return [form for each in offered for form in (functions.method(library, each), *_further(each))]


def _further(function: Function) -> Iterator[MethodNode]:
    """Each one calls the plain form, so that an override of that applies to all."""
    if function.role is Role.CONSTRUCTOR or function.returns is Primitive.SCOPE:
        return
    if function.long_running:
        yield _asynchronous(function)
    if function.reads_file or function.writes_file:
        yield _with_stream_for_file(function)
    if buffers := [p for p in function.params if p.type is Primitive.BYTES and p.required]:
        yield _with_buffers(function, buffers, "ReadOnlySpan<byte>", "{}.ToArray()")
        yield _with_buffers(function, buffers, "Stream", "Streams.ReadToEnd({})")


def _asynchronous(function: Function) -> MethodNode:
    result = f"Task<{type_of(function.returns)}>" if function.returns else "Task"
    declared = [each.text.removeprefix("params ") for each in functions.parameters(function)]
    work = f"() => {_plain_call(function, {})}".replace("\n", "\n    ")
    return MethodNode(
        _doc(function, "Runs {} on a thread of its own, until it ends or is cancelled."),
        _signature(function, result, names(function)[-1], [*declared, _TOKEN]),
        functions.listed("Background.Run", [work, "cancellationToken"], 8),
    )


def _with_stream_for_file(function: Function) -> MethodNode:
    file = function.params[0]
    name = naming.parameter(file.name)
    declared = ["Stream stream", *(each.text for each in functions.parameters(function)[1:])]
    work = f"{name} => {_plain_call(function, {})}".replace("\n", "\n    ")
    verb, helper = ("reads", "Reading") if function.reads_file else ("writes to", "Writing")
    return MethodNode(
        _doc(function, f"Like {{}}, but {verb} a stream, which stays open."),
        _signature(function, type_of(function.returns), names(function)[0], declared),
        functions.listed(f"Streams.{helper}", ["stream", work], 8),
    )


def _with_buffers(
    function: Function, buffers: Sequence[Param], type_: str, to_bytes: str
) -> MethodNode:
    changed = {each.name: naming.parameter(each.name) for each in buffers}
    declared = [
        f"{type_} {changed[each.name]}" if each.name in changed else each.text
        for each in functions.parameters(function)
    ]
    source = "the rest of a stream, which stays open" if type_ == "Stream" else "a span"
    return MethodNode(
        _doc(function, f"Like {{}}, with the bytes of {source}."),
        _signature(function, type_of(function.returns), names(function)[0], declared),
        _plain_call(function, {key: to_bytes.format(name) for key, name in changed.items()}),
    )


def _doc(function: Function, sentence: str) -> str:
    text = sentence.format(f"`{naming.function_name(function)}`")
    return "\n".join([summary(f"{text} {function.doc}".strip(), 4), *functions.obsolete(function)])


def _signature(function: Function, result: str, name: str, declared: Sequence[str]) -> str:
    head = f"public {'static ' * (not function.has_receiver)}{result} {name}"
    return functions.listed(head, [*declared, *functions.CALLER * function.located], 4)


def _plain_call(function: Function, replaced: dict[str, str]) -> str:
    arguments = [
        replaced.get(each.name, naming.parameter(each.name))
        for each in functions.parameters(function)
    ]
    arguments += ["callerFile", "callerLine"] * function.located
    return functions.listed(naming.function_name(function), arguments, 20)
