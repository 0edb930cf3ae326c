"""What the spec gives a run to reach. Each goal has a name, by which reports and waivers know it.

| Goal | Name |
| a member | `nd.sum` |
| a parameter | `nd.sum(axis)`, or `_plus_scalar(scalar)` for an operator without a function |
| an enum's value | `TakeMode.clip` |
| an overload | `Operand as float` for a union, or `syntax.subtract_int_NDArray` for a form |
"""

from __future__ import annotations

import functools
from collections.abc import Collection, Iterator, Mapping

from mxloom_generator.loader import load_library
from mxloom_generator.model import Function, Library, Param
from mxloom_generator.typesystem import Category, Named, Type, walk
from mxloom_toolchain import layout


@functools.cache
def library() -> Library:
    """What every language gets. A namespace for some alone is left to their own tests."""
    return load_library(layout.spec()).for_language(None)


@functools.cache
def functions() -> Mapping[str, Function]:
    return {function.key: function for function in library().all_functions()}


@functools.cache
def functions_by_operator() -> Mapping[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for function in functions().values():
        if function.operator:
            found.setdefault(function.operator.name, []).append(function)
    return found


@functools.cache
def graph_only_operators() -> Mapping[str, tuple[Param, ...]]:
    """The settings of the operators that have no function, and are reached through JSON."""
    public = functions_by_operator()
    return {each.name: each.params for each in library().operators if each.name not in public}


@functools.cache
def parameters_of(key: str) -> Mapping[str, Param]:
    declared = functions()[key].params if key in functions() else graph_only_operators().get(key)
    return {param.name: param for param in declared or ()}


def members(capabilities: Collection[str]) -> set[str]:
    """The keys that a driver with these capabilities serves."""
    return {
        key
        for key, function in functions().items()
        if not function.support
        and (function.typing is None or f"{function.typing}_members" in capabilities)
    }


def parameter(key: str, name: str) -> str:
    return f"{key}({name})"


def enum_value(enum: str, value: str) -> str:
    return f"{enum}.{value}"


def alternative(union: str, type_: Type) -> str:
    return f"{union} as {type_}"


def goals(capabilities: Collection[str], forms: Collection[str] = ()) -> dict[str, set[str]]:
    """The names of the goals of a driver with these capabilities and forms, by their kind."""
    keys = {*members(capabilities), *graph_only_operators()}
    named = {
        each
        for type_ in {param.type for key in keys for param in parameters_of(key).values()}
        for each in named_within(type_)
    }
    enums, unions = library().enums, library().unions
    return {
        "members": keys,
        "parameters": {parameter(key, name) for key in keys for name in parameters_of(key)},
        "enum values": {
            enum_value(each.name, value)
            for each in named
            if each.category is Category.ENUM
            for value in enums[each.name].values
        },
        "overloads": {
            alternative(each.name, option)
            for each in named
            if each.category is Category.UNION
            for option in unions[each.name].alternatives
        }.union(forms),
    }


def named_within(type_: Type) -> Iterator[Named]:
    """The declarations that a value of this type is written with. A callback's are not."""
    for each in walk(type_):
        if isinstance(each, Named):
            yield each
            if each.category is not Category.CALLBACK:
                for inner in library().members_of(each):
                    yield from named_within(inner)
