"""The conformance driver of the Julia binding.

It takes the binding's names from the Julia target, but describes types and converts values by
itself: shared conversions would cancel their own mistakes.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator import support
from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.rendering import OutputFile, Templates
from mxloom_generator.targets.julia import naming
from mxloom_generator.targets.julia.arguments import arrange
from mxloom_generator.typesystem import (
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
)

_FOLDER = "conformance/drivers/julia"


@dataclass(frozen=True)
class _Member:
    key: str
    style: str
    target: str
    returns: str
    params: list[str]


def render(library: Library, templates: Templates) -> Iterator[OutputFile]:
    package = library.packages["julia"]
    driver = f"{package}Driver"
    members = [_member(library, each) for each in library.all_functions() if not each.support]
    yield templates.file(
        f"{_FOLDER}/Project.toml",
        "driver/project.toml.jinja",
        driver=driver,
        uuid=naming.package_uuid(driver),
        package_uuid=naming.package_uuid(package),
    )
    yield from support.files(library, templates, "driver")
    yield templates.file(
        f"{_FOLDER}/src/members.jl",
        "driver/members.jl.jinja",
        members=members,
        overridable=dict(_overridable(library)),
        named=dict(_named_types(library)),
        fields={
            kind: [f"(:{naming.parameter_name(f)}, {_type(f.type)})" for f in error.fields]
            for kind, error in library.errors.items()
            if error.fields
        },
        errors=list(library.errors.values())[::-1],
    )


def _member(library: Library, function: Function) -> _Member:
    package = library.packages["julia"]
    name = naming.function_name(function)
    style, target = "function", f"{package}.{name}"
    in_root = (each for each in library.functions if not naming.module_name(each.namespace))
    if naming.extends_base(function) and name in map(naming.function_name, in_root):
        target = f"Base.{name}"  # The package's own function of that name hides it.
    positional = arrange(function)
    if function.operator and function.owner:
        # Julia offers it as the operator alone, with the receiver as its first input.
        target = next(
            _member(library, other).target
            for other in library.functions
            if other.operator is function.operator and other.located == function.located
        )
    elif function.role in (Role.GETTER, Role.SETTER):
        style = "refill" if library.is_changed_through_view(function) else function.role.value
        target = f":{name}"
    elif function.role is Role.STATIC:
        owner = naming.type_name(str(function.owner))
        style, target = "static", f"({target}, {package}.{owner})"
    elif function.role is Role.FUNCTION and (module := naming.module_name(function.namespace)):
        target = f"{package}.{module}.{name}"
    if function.returns is Primitive.SCOPE:
        style = "scope"
    elif function.constant:
        style, target = "constant", f"() -> {target}"
    params = [
        *(_param(param, "required") for param in positional.required),
        *(_param(param, "optional") for param in positional.optional),
        *(_param(param, "keyword") for param in positional.keywords),
    ]
    return _Member(function.key, style, target, _type(function.returns), params)


def _param(param: Param, place: str) -> str:
    place = "variadic" if param.variadic else "keywords" if param.keywords else place
    return f'("{param.name}", :{naming.parameter_name(param)}, :{place}, {_type(param.type)})'


def _type(type_: Type | None) -> str:
    match type_:
        case None:
            return "nothing"
        case Primitive():
            return f":{type_.value}"
        case OptionalOf(item):
            return _type(item)
        case ListOf(item, lone, per_axis):
            return f"[:{'per_axis' if per_axis else 'many' if lone else 'list'}, {_type(item)}]"
        case MapOf(_, value):
            return f"[:map, {_type(value)}]"
        case TupleOf(items):
            return f"[:tuple, {', '.join(map(_type, items))}]"
        case ArrayOf():
            return ":array"
        case IteratorOf(item):
            return f"[:iterator, {_type(item)}]"
        case ContextOf(given):
            return f"[:context, {_type(given)}]"
        case Named(name, Category.ENUM):
            return ":dtype" if name == naming.ELEMENT_TYPE_ENUM else ":enum"
        case Named(_, Category.OBJECT):
            return ":object"
    return f'"{type_.name}"'


def _overridable(library: Library) -> Iterator[tuple[str, str]]:
    """The constructor's keyword for each, and its types as those of a callback."""
    for function in library.all_functions():
        if function.overridable:
            types = [_type(function.returns), ":object", *(_type(p.type) for p in function.params)]
            keyword = naming.override_keyword(library, function)
            yield function.key, f"(:{keyword}, Any[:callback, {', '.join(types)}])"


def _named_types(library: Library) -> Iterator[tuple[str, str]]:
    for union in library.unions.values():
        yield union.name, ", ".join([":union", *map(_type, union.alternatives)])
    for record in library.records.values():
        yield record.name, ", ".join([":record", *(_type(field.type) for field in record.fields)])
    for callback in library.callbacks.values():
        types = [callback.returns, *(param.type for param in callback.params)]
        yield callback.name, ", ".join([":callback", *map(_type, types)])
