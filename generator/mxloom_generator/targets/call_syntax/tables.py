"""Each language's names, taken from its own target.

A function's entry has its `name`, and its `params` in the order in which they are written: the
spec's name, the language's, and a place. The places are `slot` (positional, and never left out),
`positional`, `named`, `variadic` and `keywords`.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping

from mxloom_generator.model import Callback, Function, Library, Param, Role
from mxloom_generator.targets.csharp import declarations as csharp_declarations
from mxloom_generator.targets.csharp import naming as csharp
from mxloom_generator.targets.csharp import typemap as csharp_types
from mxloom_generator.targets.csharp.functions import is_always_given
from mxloom_generator.targets.haskell import declarations as haskell_declarations
from mxloom_generator.targets.haskell import functions as haskell_functions
from mxloom_generator.targets.haskell import naming as haskell
from mxloom_generator.targets.haskell import typemap as haskell_types
from mxloom_generator.targets.julia import naming as julia
from mxloom_generator.targets.julia.arguments import arrange
from mxloom_generator.targets.perl import idioms as perl_idioms
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.python.driver import public_path
from mxloom_generator.typesystem import Category, Named, Primitive, Type, walk

Entry = Mapping[str, object]
Table = Mapping[str, Entry]


def _python(library: Library) -> Table:
    def entry(function: Function) -> Entry:
        name = "mx." * (not function.has_receiver) + public_path(library, function)
        return {"name": name, "params": _leading_by_position(function)}

    return {
        "functions": _functions(library, entry),
        "errors": {kind: error.name for kind, error in library.errors.items()},
        "fields": _fields(library, lambda _, field: field.name),
    }


def _perl(library: Library) -> Table:
    names = Names(library)

    def entry(function: Function) -> Entry:
        name = "new" if function.role is Role.CONSTRUCTOR else function.name
        if not function.owner:
            name = f"{names.route(function.namespace)}->{name}"
        elif not function.has_receiver:
            name = f"{names.of_class(function.owner)}->{name}"
        params = _leading_by_position(function)
        if function.key in perl_idioms.current().named_only:
            params = [(param, spelling, "named") for param, spelling, _ in params]
        form = perl_idioms.current().forms.get(function.key)
        return {"name": name, "params": params, **({"form": form} if form else {})}

    return {
        "functions": _functions(library, entry),
        "errors": {kind: names.of_error(error) for kind, error in library.errors.items()},
        "fields": _fields(library, lambda _, field: field.name),
    }


def _csharp(library: Library) -> Table:
    def entry(function: Function) -> Entry:
        owner = csharp.type_name(function.owner or csharp.holder(library, function.namespace))
        name = f"{owner}." * (not function.has_receiver) + csharp.function_name(function)
        leading = _leading(function)
        places = [
            "slot"
            if is_always_given(function, param)
            else "positional"
            if param in leading
            else "named"
            for param in function.params
        ]
        return {
            "name": f"new {owner}" if function.role is Role.CONSTRUCTOR else name,
            "params": [
                (param.name, csharp.parameter(param.name), place)
                for param, place in zip(function.params, places, strict=True)
            ],
        }

    return {
        "functions": _functions(library, entry),
        "errors": {kind: csharp.exception(error.name) for kind, error in library.errors.items()},
        "fields": _fields(library, lambda _, field: csharp.member(field.name)),
        "enums": _enums(library, lambda enum, value: f"{enum}.{csharp.enum_member(value)}"),
        "alternatives": {
            f"{name}.{type_}": f"As{node.accessor}"
            for name, union in library.unions.items()
            for type_, node in zip(
                union.alternatives,
                csharp_declarations.union(library, union).alternatives,
                strict=True,
            )
        },
        "types": _types(library, csharp_types.type_of),
        "accepted_types": _types(library, lambda type_: csharp_types.type_of(type_, True)),
        "concrete_types": _types(library, csharp_types.concrete),
    }


def _haskell(library: Library) -> Table:
    def entry(function: Function) -> Entry:
        places = [
            "slot" if haskell_functions.is_positional(function, param) else "named"
            for param in function.params
        ]
        extensible = haskell_functions.overrides_owner(library, function) is not None
        return {
            "name": f"{haskell.public_module(library, function)}.{haskell.function(function)}",
            "params": [
                (param.name, haskell.label(param.name), place)
                for param, place in zip(function.params, places, strict=True)
            ],
            "takes_named": "named" in places or extensible,
        }

    return {
        "functions": _functions(library, entry),
        "overrides": {
            function.key: owner
            for function in library.all_functions()
            if (owner := haskell_functions.overrides_owner(library, function))
        },
        "errors": {kind: error.name for kind, error in library.errors.items()},
        "fields": _fields(library, lambda record, field: haskell.record_field(record, field.name)),
        "enums": _enums(library, haskell.enum_constructor),
        "alternatives": {
            f"{name}.{type_}": haskell_declarations.constructor(union, type_)
            for name, union in library.unions.items()
            for type_ in union.alternatives
        },
        "types": _types(library, haskell_types.spell),
    }


def _julia(library: Library) -> Table:
    def name(function: Function) -> str:
        if function.operator and function.owner:
            # Julia offers it as the operator alone, with the receiver as its first input.
            return next(
                name(other)
                for other in library.functions
                if other.operator is function.operator and other.located == function.located
            )
        module = "" if function.owner else julia.module_name(function.namespace)
        return ".".join(filter(None, (module, julia.function_name(function))))

    def entry(function: Function) -> Entry:
        arranged = arrange(function)
        groups = {
            "slot": arranged.required,
            "positional": arranged.optional,
            "named": arranged.keywords,
        }
        return {
            "name": name(function),
            "params": [
                (param.name, julia.parameter_name(param), _spread(param) or place)
                for place, params in groups.items()
                for param in params
            ],
        }

    return {
        "functions": _functions(library, entry),
        "errors": {kind: error.name for kind, error in library.errors.items()},
        "fields": _fields(library, lambda _, field: julia.parameter_name(field)),
        "types": {name: julia.type_name(name) for name in library.objects},
        "overrides": {
            function.key: julia.override_keyword(library, function)
            for function in library.all_functions()
            if function.overridable
        },
    }


def _functions(library: Library, entry: Callable[[Function], Entry]) -> Entry:
    return {f.key: entry(f) for f in library.all_functions() if not f.support}


def _leading(function: Function) -> list[Param]:
    """The parameters that a reader knows by their position."""
    inputs = [operand.name for operand in function.operator.inputs] if function.operator else None
    return list(
        itertools.takewhile(
            lambda p: p.required and not _spread(p) and (inputs is None or p.name in inputs),
            function.params,
        )
    )


def _leading_by_position(function: Function) -> list[tuple[str, str, str]]:
    leading = _leading(function)
    return [
        (param.name, param.name, _spread(param) or ("positional" if param in leading else "named"))
        for param in function.params
    ]


def _spread(param: Param) -> str | None:
    return "variadic" if param.variadic else "keywords" if param.keywords else None


def _fields(library: Library, spell: Callable[[str, Param], str]) -> Entry:
    return {
        f"{name}.{field.name}": spell(name, field)
        for name, record in library.records.items()
        for field in record.fields
    }


def _enums(library: Library, spell: Callable[[str, str], str]) -> Entry:
    return {
        f"{name}.{value}": spell(name, value)
        for name, enum in library.enums.items()
        for value in enum.values
    }


def _types(library: Library, spell: Callable[[Type], str]) -> Entry:
    used = {part for type_ in _declared_types(library) for part in walk(type_)} - {Primitive.SCOPE}
    return {str(type_): spell(type_) for type_ in sorted(used, key=str)}


def _declared_types(library: Library) -> Iterator[Type]:
    signatures: list[Function | Callback] = [*library.all_functions(), *library.callbacks.values()]
    for signature in signatures:
        yield from (param.type for param in signature.params)
        yield from filter(None, [signature.returns])
    for union in library.unions.values():
        yield from union.alternatives
    for record in library.records.values():
        yield from (field.type for field in record.fields)
    yield from (Named(name, Category.OBJECT) for name in library.objects)


TABLES: dict[str, Callable[[Library], Table]] = {
    "python": _python,
    "perl": _perl,
    "csharp": _csharp,
    "haskell": _haskell,
    "julia": _julia,
}
