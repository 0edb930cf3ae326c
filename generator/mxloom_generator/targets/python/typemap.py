"""The spec's types as Python annotations, and the adapters that their values need."""

from __future__ import annotations

import re
from collections.abc import Callable

from mxloom_generator.model import Callback, Library
from mxloom_generator.rendering import python_literal
from mxloom_generator.targets.python import idioms, naming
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
    walk,
)

_PRIMITIVES = {
    Primitive.STRING: "str",
    Primitive.PATH: "StrPath",
    Primitive.AXIS: "int",
    Primitive.INDEX: "int",
    Primitive.TIMESTAMP: "datetime",
    Primitive.ARRAY: "HostArray",
    Primitive.ANY: "Any",
    Primitive.SCOPE: "Scope",
}
_CONTAINERS = {OptionalOf: "unless_none", ListOf: "each", MapOf: "each_value"}


def accepted(type_: Type) -> str:
    match type_:
        case Primitive():
            return _PRIMITIVES.get(type_, type_.value)
        case OptionalOf(item):
            return f"{accepted(item)} | None"
        case ListOf(item, lone):
            sequence = f"Sequence[{accepted(item)}]"
            alone = item.item if isinstance(item, OptionalOf) else item
            return f"{accepted(alone)} | {sequence}" if lone else sequence
        case MapOf(key, value):
            return f"Mapping[{accepted(key)}, {accepted(value)}]"
        case TupleOf(items):
            return f"tuple[{', '.join(map(accepted, items))}]"
        case ArrayOf():
            return "HostArray"
        case IteratorOf(item):
            return f"Iterator[{returned(item)}]"
        case ContextOf(given):
            return f"AbstractContextManager[{returned(given)}]"
        case Named(name):
            return name


def returned(type_: Type | None) -> str:
    """A union comes back as `Any`, since the arguments decide which alternative it is."""
    match type_:
        case None:
            return "None"
        case OptionalOf(item):
            return "Any" if returned(item) == "Any" else f"{returned(item)} | None"
        case ListOf(item):
            return "tuple[int, ...]" if type_ == SHAPE else f"list[{returned(item)}]"
        case MapOf(key, value):
            return f"dict[{returned(key)}, {returned(value)}]"
        case Named(_, Category.UNION):
            return "Any"
        case Named(name, Category.ENUM) if name in idioms.current().incoming:
            return "Any"
        case TupleOf(items):
            return f"tuple[{', '.join(map(returned, items))}]"
        case ArrayOf(element):
            return f"numpy.typing.NDArray[numpy.{element}{'_' * (element == 'bool')}]"
        case Primitive.ARRAY:
            return "NumpyArray"
    return accepted(type_)


def aliases(library: Library) -> dict[str, str]:
    result = {
        name: idioms.current().annotations.get(
            name, f"Literal[{', '.join(map(python_literal, enum.values))}]"
        )
        for name, enum in library.enums.items()
    }
    for name, union in library.unions.items():
        result[name] = " | ".join(
            f"{accepted(t)} | tuple[Any, ...]"
            if isinstance(t, Named) and t.category is Category.RECORD
            else accepted(t)
            for t in union.alternatives
        )
    for name, callback in library.callbacks.items():
        params = ", ".join(returned(param.type) for param in callback.params)
        annotation = f"Callable[[{params}], {accepted(callback.returns or Primitive.ANY)}]"
        result[name] = idioms.current().annotations.get(name, annotation)
    return result


def incoming(library: Library, type_: Type | None, value: str) -> str:
    """The expression that converts `value` from the runtime's form to Python's."""

    def adapted(named: Type, value: str) -> str:
        if not isinstance(named, Named):
            return f"timestamping.parsed({value})" if named is Primitive.TIMESTAMP else value
        if named.category is Category.RECORD:
            return f"types.{named.name}.adopt({value})"
        if named.category is Category.UNION:
            return _adopted_if_tuple(library, named, value)
        adapter = idioms.current().incoming.get(named.name)
        return f"adapters.{adapter}({value})" if adapter else value

    return _within(adapted, type_, value)


def outgoing(library: Library, type_: Type | None, value: str) -> str:
    def adapted(named: Type, value: str) -> str:
        if not isinstance(named, Named):
            return value
        adapter = idioms.current().outgoing.get(named.name)
        if named.category is Category.CALLBACK and not adapter:
            return _adapted_callback(library, library.callbacks[named.name], value)
        return f"adapters.{adapter}({value})" if adapter else value

    is_callback = type_ is not None and any(map(_is_callback, walk(type_)))
    if type_ and not is_callback and Primitive.TIMESTAMP in library.reached(type_):
        value = f"timestamping.written({value})"
    # These adapters return other values unchanged, including None.
    return _within(adapted, type_.item if isinstance(type_, OptionalOf) else type_, value)


def _is_callback(type_: Type) -> bool:
    return isinstance(type_, Named) and type_.category is Category.CALLBACK


def _adapted_callback(library: Library, callback: Callback, value: str) -> str:
    names = [naming.parameter(param.name) for param in callback.params]
    given = [
        incoming(library, p.type, name) for p, name in zip(callback.params, names, strict=True)
    ]
    if callback.returns and Primitive.TIMESTAMP in library.reached(callback.returns):
        value = f"timestamping.in_result({value})"
    if given == names:
        return value
    return f"converting.given({value}, lambda {', '.join(names)}: [{', '.join(given)}])"


def _adopted_if_tuple(library: Library, union: Named, value: str) -> str:
    """Records and shapes are both tuples, so a union converts one only if it has just one."""
    tuples = [
        each
        for each in library.unions[union.name].alternatives
        if (isinstance(each, Named) and each.category is Category.RECORD)
        or (isinstance(each, ListOf) and each.per_axis)
        or isinstance(each, TupleOf)
    ]
    lists = [each for each in library.unions[union.name].alternatives if isinstance(each, ListOf)]
    if len(lists) == 1 and (adapter := _adapter(incoming(library, lists[0], "item"))):
        value = f"converting.if_list({adapter})({value})"
    match tuples:
        case [Named(name)]:
            return f"converting.if_tuple(types.{name}.adopt)({value})"
    return value


def _adapter(converted: str) -> str | None:
    """The function that turns `item` into this expression, unless that is `item` itself."""
    lone_call = re.fullmatch(r"([\w.]+(?:\([\w.]+\))?)\(item\)", converted)
    return (
        None if converted == "item" else lone_call[1] if lone_call else f"lambda item: {converted}"
    )


def _within(adapted: Callable[[Type, str], str], type_: Type | None, value: str) -> str:
    def adapter_of(item: Type | None) -> str | None:
        return _adapter(_within(adapted, item, "item"))

    match type_:
        case Named() | Primitive():
            return adapted(type_, value)
        case OptionalOf(ListOf() as items):
            return _within(adapted, items, value)  # `each` returns None unchanged.
        case ListOf(item, takes_lone_item=True) if adapter := adapter_of(item):
            return f"converting.one_or_each({adapter}, {value})"
        case OptionalOf(item) | ListOf(item) | MapOf(_, item) if adapter := adapter_of(item):
            return f"converting.{_CONTAINERS[type(type_)]}({adapter}, {value})"
        case TupleOf(parts) if any(adapters := list(map(adapter_of, parts))):
            return f"converting.each_field([{', '.join(map(str, adapters))}], {value})"
        case IteratorOf(item):
            return f"iterating.Items({adapter_of(item)}, {value})"
        case ContextOf(given):
            return f"entering.Manager({adapter_of(given)}, {value})"
    return value
