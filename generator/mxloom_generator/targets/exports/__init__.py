"""The runtime's side of the ABI: tables of the spec's types, functions and operators."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby

from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.rendering import OutputFile, Templates, python_literal
from mxloom_generator.typesystem import (
    SHAPE,
    ArrayOf,
    ContextOf,
    IteratorOf,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    Primitive,
    TupleOf,
    Type,
    container_in,
)

_PRIMITIVES = {Primitive.AXIS: "INT", Primitive.INDEX: "INT", Primitive.SCOPE: "ANY"}


def render(library: Library) -> Iterator[OutputFile]:
    templates = Templates(
        __file__, library=library, type_of=_type, param_of=partial(_param, library)
    )
    templates.environment.filters["literal"] = python_literal
    folder = f"runtime/{library.runtime}/generated"
    functions = sorted([*library.all_functions(), *_map_editors(library)], key=_module)
    modules = {name: list(group) for name, group in groupby(functions, _module)}
    yield templates.file(f"{folder}/__init__.py", "package.py.jinja")
    if library.operators:
        yield templates.file(f"{folder}/operators.py", "operators.py.jinja")
    yield templates.file(f"{folder}/exports/__init__.py", "catalog.py.jinja", modules=modules)
    for name, members in modules.items():
        exports = [(function, _options(library, function)) for function in members]
        yield templates.file(f"{folder}/exports/{name}.py", "exports.py.jinja", exports=exports)


def _map_editors(library: Library) -> Iterator[Function]:
    """For each live map, a setter that adds some entries and one that removes a key."""
    for setter in library.all_functions():
        if setter.live and setter.role is Role.SETTER:
            (value,), name = setter.params, setter.key.removesuffix("=")
            if isinstance(entries := container_in(value.type), MapOf):
                yield replace(setter, key=f"{name}+=", params=(replace(value, type=entries),))
                yield replace(setter, key=f"{name}-=", params=(replace(value, type=entries.key),))


def _module(function: Function) -> str:
    return f"{function.topic}_operators" if function.operator else f"{function.topic}_members"


def _options(library: Library, function: Function) -> dict[str, object]:
    owner = library.objects[function.owner] if function.owner else None
    operator = function.operator
    spelled_as_alias = operator and function.name in operator.aliases
    options = {
        "owner": owner and owner.runtime,
        "interface": owner and owner.is_interface and owner.name,
        "constant": function.constant,
        "operator": function.name if spelled_as_alias else operator and operator.name,
        "receiver_input": operator and owner and operator.inputs[0].name,
        "extensible": owner and owner.extensible and function.role is Role.CONSTRUCTOR,
        "overridable": function.overridable,
        "direct": library.is_direct(function),
    }
    return {name: value for name, value in options.items() if value}


def _type(type_: Type | None) -> str:
    match type_:
        case Primitive():
            return f"t.{_PRIMITIVES.get(type_, type_.name)}"
        case OptionalOf(item):
            return f"t.Optional({_type(item)})"
        case ListOf(item, lone, per_axis):
            flags = ", lone=True" * lone + ", per_axis=True" * per_axis
            return "t.SHAPE" if type_ == SHAPE else f"t.List({_type(item)}{flags})"
        case MapOf(key, value):
            return f"t.Map({_type(key)}, {_type(value)})"
        case TupleOf(items):
            return f"t.Tuple({', '.join(map(_type, items))})"
        case ArrayOf(element, rank):
            return f"t.TypedArray({element!r}, {rank})"
        case IteratorOf(item):
            return f"t.Iterator({_type(item)})"
        case ContextOf(given):
            return f"t.Context({_type(given)})"
        case Named(name):
            return f"t.Named({name!r})"
    return "None"


def _param(library: Library, param: Param) -> str:
    arguments = [repr(param.name), _type(param.type)]
    if not param.required:
        arguments.append(python_literal(param.default))
    options = {"minimum": param.minimum, "maximum": param.maximum, "mismatch": param.mismatch}
    arguments += [f"{k}={v!r}" for k, v in options.items() if v not in (None, "type")]
    passing = {
        "runtime": param.runtime,
        "gathers": "*" * param.variadic + "**" * param.keywords,
        "by_position": param.by_position,
        "passed_as": param.passed_as,
    }
    arguments += [f"{k}={v!r}" for k, v in passing.items() if v and library.wraps]
    return f"t.Param({', '.join(arguments)})"
