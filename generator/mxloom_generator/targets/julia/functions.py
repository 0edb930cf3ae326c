"""Template data for functions, methods and constructors."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator.model import Function, Param, Role
from mxloom_generator.targets.julia import naming
from mxloom_generator.targets.julia.arguments import arrange
from mxloom_generator.targets.julia.text import bullet, escaped, listed, paragraph
from mxloom_generator.targets.julia.typemap import TypeMap, string_literal
from mxloom_generator.typesystem import (
    Category,
    ContextOf,
    IteratorOf,
    ListOf,
    Named,
    OptionalOf,
    Primitive,
    Type,
    walk,
)


@dataclass(frozen=True)
class FunctionNode:
    synopsis: str
    sections: list[str]
    head: str
    statements: list[str]
    shorthands: list[str]
    is_constant: bool = False


def call_expression(
    types: TypeMap, function: Function, leading: list[str], ending: str = ""
) -> str:
    """The call across the ABI, with its arguments and its result converted."""
    closing = f"){ending}"
    values = [types.sent(param.type, naming.parameter_name(param)) for param in function.params]
    caller = "call_located(" if function.located else "call_library("
    items = [string_literal(function.key), *leading, *values]
    if function.returns is Primitive.SCOPE:
        return listed("within_scope(", ["body", listed(caller, items, ")", 8)], ")", 11)
    if isinstance(function.returns, IteratorOf | ContextOf):
        parts = [listed(caller, items, ")", 8), types.crossing(function.returns)]
        return listed(f"{types.result(function.returns)}(", parts, closing, 11)
    if function.returns is None or types.is_received_as_is(function.returns):
        return listed(caller, items, closing, 11)
    call = listed(caller, items, ")", 8)
    return listed("from_wire(", [types.crossing(function.returns), call], closing, 11)


def warning(function: Function) -> list[str]:
    """Julia shows it only with `--depwarn=yes`, as when tests run."""
    message = string_literal(f"`{function.title}` is deprecated. {function.deprecated}")
    name = "getproperty" if function.role is Role.GETTER else naming.function_name(function)
    name = "setproperty!" if function.role is Role.SETTER else name
    return [listed("Base.depwarn(", [message, f":{name}"], ")", 8)] if function.deprecated else []


def function_node(types: TypeMap, function: Function) -> FunctionNode:
    if function.constant:
        return _constant(types, function)
    arguments = arrange(function)
    name = naming.function_name(function)
    defined = f"Base.{name}" if naming.extends_base(function) else name
    owner = naming.type_name(function.owner or "")
    receiver = naming.receiver_name(function.owner, function.params) if function.owner else ""
    first, leading = [], []
    if function.returns is Primitive.SCOPE:
        first.append("body::Function")
    if function.has_receiver:
        first.append(f"{receiver}::{owner}")
        leading.append(receiver)
    elif function.role is Role.STATIC:
        first.append(f"::Type{{{owner}}}")
    keywords = [_declared(types, param) for param in arguments.keywords]
    sections = [paragraph(function.doc)] if function.doc else []
    if notes := [note for param in function.params if (note := _note(types, param))]:
        sections.append("\n".join(notes))
    statements = warning(function)
    if function.role is Role.CONSTRUCTOR and types.library.objects[str(function.owner)].extensible:
        statements += _offer_overrides(types, function, keywords, leading, sections)
    items = [
        *first,
        *(_declared(types, param, with_default=False) for param in arguments.required),
        *(_declared(types, param) for param in arguments.optional),
        ";",
        *keywords,
    ]
    statements.append(call_expression(types, function, leading))
    result = ""
    if function.returns is None:
        statements.append(receiver if function.has_receiver and function.mutates else "nothing")
    elif function.returns is not Primitive.SCOPE:
        result = types.result(function.returns)
    statements[-1] = f"return {statements[-1]}"
    return FunctionNode(
        synopsis=escaped(listed(f"{name}(", items, f") -> {result}" if result else ")", 4)),
        sections=sections,
        head=listed(f"{defined}(", items, f")::{result}" if result else ")", 9),
        statements=statements,
        shorthands=list(_shorthands(types, function, defined, first)),
    )


def _constant(types: TypeMap, function: Function) -> FunctionNode:
    assert function.returns
    name = naming.function_name(function)
    declared = f"{name}::{types.result(function.returns)}"
    reading = f"read_when_loaded(() -> global {name} = {call_expression(types, function, [])})"
    return FunctionNode(
        declared, [paragraph(function.doc)], declared, [reading], [], is_constant=True
    )


def _declared(types: TypeMap, param: Param, with_default: bool = True) -> str:
    name = naming.parameter_name(param)
    if param.keywords:
        return f"{name}..."
    if param.variadic and isinstance(param.type, ListOf):
        return f"{name}::{types.argument(param.type.item)}..."
    typed = f"{name}::{types.argument(param.type)}"
    if param.required or not with_default:
        return typed
    return f"{typed}={types.literal(param.type, param.default)}"


def _names_in(types: TypeMap, type_: Type) -> Iterator[Named]:
    for part in walk(type_):
        if isinstance(part, Named) and part.category is Category.UNION:
            for option in types.library.unions[part.name].alternatives:
                yield from _names_in(types, option)
        elif isinstance(part, Named):
            yield part


def _note(types: TypeMap, param: Param) -> str:
    """What the annotation cannot say: an enum's values, a callback's arguments, a list's items."""
    sentences = [param.doc] if param.doc else []
    for named in dict.fromkeys(_names_in(types, param.type)):
        if named.category is Category.ENUM and named.name != naming.ELEMENT_TYPE_ENUM:
            enum = types.library.enums[named.name]
            values = ", ".join(f"`{types.choice(enum.name, value)}`" for value in enum.values)
            sentences.append(f"{enum.doc} One of {values}.")
        elif named.category is Category.CALLBACK:
            callback = types.library.callbacks[named.name]
            shape = _call_shape(types, "f", [], callback.params, callback.returns)
            sentences.append(f"A function is called as `{shape}`.")
    accepted = types.argument(param.type)
    if ("Items" in accepted or "Mapping" in accepted) and "Dims" not in types.result(param.type):
        given = param.type.item if isinstance(param.type, OptionalOf) else param.type
        sentences.append(f"Such as a `{types.result(given)}`.")
    return bullet(naming.parameter_name(param), " ".join(sentences)) if sentences else ""


def _call_shape(
    types: TypeMap, name: str, first: list[str], params: tuple[Param, ...], returns: Type | None
) -> str:
    names = ", ".join([*first, *map(naming.parameter_name, params)])
    return f"{name}({names})" + (f" -> {types.result(returns)}" if returns else "")


def _offer_overrides(
    types: TypeMap, function: Function, keywords: list[str], leading: list[str], sections: list[str]
) -> list[str]:
    """Adds to the three lists, and returns the statements that precede the call."""
    library, owner = types.library, str(function.owner)
    methods = library.overridable(owner)
    home = next(cls for cls in library.lineage(owner) if cls.name in {m.owner for m in methods})
    table = f"{naming.constant_name(home.name)}_METHODS"
    rest = [naming.parameter_name(param) for param in function.params if param.keywords]
    statements = []
    added = [f'typename::AbstractString="{owner}"']
    if home.name == owner:
        names = [naming.override_keyword(library, method) for method in methods]
        added += [f"{name}::Union{{Nothing,Function}}=nothing" for name in names]
        overrides = listed("(", [";", *names], ")", 12)
        sections.append(
            "# Overrides\nA function replaces the method of its keyword's name. `typename` names "
            "the resulting class.\n\n"
            + "\n".join(
                bullet(_call_shape(types, name, ["self"], m.params, m.returns), m.doc)
                for name, m in zip(names, methods, strict=True)
            )
        )
    else:
        # A method can collect its remaining keywords only once.
        if rest:
            statements.append(f"overrides, {rest[0]} = split_overrides({table}, {rest[0]})")
        else:
            added.append("overrides...")
        overrides = "overrides"
        sections.append(f"It takes the overrides of [`{naming.type_name(home.name)}`](@ref).")
    position = len(keywords) - len(rest)
    keywords[position:position] = added
    leading.append(listed("subclass(", [table, "typename", overrides], ")", 8))
    return statements


def _shorthands(types: TypeMap, function: Function, name: str, first: list[str]) -> Iterator[str]:
    """Calling the object itself, a loop over it, and the form that a `do` block needs."""
    receiver, _, owner = first[0].partition("::") if first else ("", "", "")
    if function.iterates and isinstance(function.returns, IteratorOf):
        yield (
            f"Base.iterate({first[0]}, state={name}({receiver})) = iterate(state)\n"
            f"Base.IteratorSize(::Type{{<:{owner}}}) = Base.SizeUnknown()\n"
            f"Base.eltype(::Type{{<:{owner}}}) = {types.result(function.returns.item)}"
        )
    if function.enters:
        yield f"within(body::Function, {first[0]}) = within(body, {name}({receiver}))"
    if function.call_operator:
        yield f"({first[0]})(args...; options...) = {name}({receiver}, args...; options...)"
    for param in function.params:
        is_callback = isinstance(param.type, Named) and param.type.category is Category.CALLBACK
        required = arrange(function).required if is_callback else ()
        if param in required and function.role is not Role.STATIC:
            others = [*first, *(naming.parameter_name(p) for p in required if p is not param)]
            passed = [each.partition("::")[0] for each in first]
            passed += map(naming.parameter_name, required)
            own = naming.parameter_name(param)
            if passed[0] != own:
                head = listed(f"{name}(", [f"{own}::Function", *others, ";", "options..."], ")")
                yield f"{head} =\n    {name}({', '.join(passed)}; options...)"
