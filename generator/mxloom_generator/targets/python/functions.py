"""The text of each signature and call, so that templates only place it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mxloom_generator.model import Function, Library, Param, Role
from mxloom_generator.rendering import check_distinct, python_literal
from mxloom_generator.targets.python import idioms, naming, typemap
from mxloom_generator.targets.python.text import bracketed, docstring
from mxloom_generator.typesystem import ContextOf, ListOf, MapOf, Primitive, Type


@dataclass(frozen=True)
class FunctionNode:
    name: str
    decorators: list[str]
    signature: str
    doc: str
    body: list[str]
    aliases: list[str]


def parameters(params: Sequence[Param], hidden: Collection[str] = ()) -> list[str]:
    def accepted(type_: Type) -> str:
        return naming.unshadowed(typemap.accepted(type_), hidden)

    written = []
    follows_default = False
    for param in params:
        name, type_ = naming.parameter(param.name), param.type
        if param.variadic and isinstance(type_, ListOf):
            written.append(f"*{name}: {accepted(type_.item)}")
            follows_default = False
        elif param.keywords and isinstance(type_, MapOf):
            written.append(f"**{name}: {accepted(type_.value)}")
        else:
            default = "" if not follows_default else " = REQUIRED"
            if not param.required:
                default, follows_default = f" = {python_literal(param.default)}", True
            written.append(f"{name}: {accepted(type_)}{default}")
    return written


def _body(library: Library, function: Function, indent: int) -> list[str]:
    arguments = [python_literal(function.key), *["self"] * function.has_receiver]
    for param in function.params:
        code = typemap.outgoing(library, param.type, naming.parameter(param.name))
        arguments.append(idioms.current().argument(function, param, code))
    if function.role is Role.CONSTRUCTOR:
        assert function.owner
        lineage = list(library.lineage(function.owner))
        arguments[1:1] = ["self._subclass()"] * lineage[0].extensible
        after = [idioms.current().after_construction.get(cls.name) for cls in lineage]
        return [bracketed("self._construct(", arguments, ")", indent), *filter(None, after)]
    callee = "call_located" if function.located else "call"
    if function.returns is Primitive.SCOPE:
        callee = "Scope"
    before, after_call = typemap.incoming(library, function.returns, "\0").split("\0")
    head = f"{'return ' * bool(function.returns)}{before}{callee}("
    return [bracketed(head, arguments, f"){after_call}", indent)]


def _warning(function: Function) -> list[str]:
    message = python_literal(f"{function.title} is deprecated. {function.deprecated}")
    return [bracketed("deprecating.warn(", [message], ")", 8)] if function.deprecated else []


def constant(library: Library, function: Function) -> str:
    value = typemap.incoming(library, function.returns, f"call({python_literal(function.key)})")
    declared = f"{naming.public(function.name)}: Final[{typemap.returned(function.returns)}]"
    return f"{declared} = {value}\n{docstring(function.doc, 0)}"


def as_context_manager(function: Function) -> list[FunctionNode]:
    """The methods by which `with` takes the object itself."""
    assert isinstance(function.returns, ContextOf)
    manager, given = (
        f"self.{naming.public(function.name)}()",
        typemap.returned(function.returns.item),
    )
    methods = {
        f"def __enter__(self) -> {given}:": f"return {manager}.__enter__()",
        "def __exit__(self, *exception: Any) -> None:": f"{manager}.__exit__(*exception)",
    }
    return [FunctionNode(head, [], head, "", [body], []) for head, body in methods.items()]


def function_node(library: Library, function: Function, hidden: Collection[str]) -> FunctionNode:
    indent = 4 if function.owner else 0
    constructs = function.role is Role.CONSTRUCTOR
    name = naming.public(function.name)
    check_distinct(
        "Python", ((naming.parameter(param.name), param.location) for param in function.params)
    )
    written = ["self"] * (function.has_receiver or constructs) + parameters(function.params, hidden)
    written += filter(None, [idioms.current().further_parameter(function)])
    result = naming.unshadowed(typemap.returned(None if constructs else function.returns), hidden)
    head = f"def {'__init__' if constructs else name}("
    decorators = {
        Role.STATIC: "staticmethod",
        Role.GETTER: "property",
        Role.SETTER: f"{name}.setter",
    }
    view = f'views.{"live" if function.live else "read_only"}("{function.key}")'
    by_mixin = idioms.current().called_by_mixin
    return FunctionNode(
        name=name,
        decorators=[
            *filter(None, [decorators.get(function.role)]),
            *[view] * function.returns_view,
        ],
        signature=bracketed(head, written, f") -> {result}:", indent),
        doc=""
        if function.role is Role.SETTER
        else docstring(function.doc, indent + 4, function.params),
        body=[*_warning(function), *_body(library, function, indent + 4)],
        aliases=[
            *map(naming.public, function.aliases),
            *["__iter__"] * function.iterates,
            *["__call__"] * (function.call_operator and function.key not in by_mixin),
        ],
    )


def hook(library: Library, function: Function) -> str:
    spellings = tuple(map(naming.public, (function.name, *function.aliases)))
    spellings += ("__call__",) * function.call_operator
    formal = ["method", *(naming.parameter(param.name) for param in function.params)]
    actual = [
        "*" * param.variadic + "**" * param.keywords + typemap.incoming(library, param.type, name)
        for param, name in zip(function.params, formal[1:], strict=True)
    ]
    if options := _options(function):
        while len(formal) > 1 and actual[-1] == formal[-1]:
            del actual[-1], formal[-1]
        formal, actual = [*formal, "*rest"], [*actual, "*rest"]
    invocation = typemap.outgoing(library, function.returns, bracketed("method(", actual, ")", 50))
    adapter = f"lambda {', '.join(formal)}: {invocation}"
    if function.role is Role.GETTER:
        adapter = "lambda value: value"
    elif actual == formal[1:] and invocation.startswith("method("):
        adapter = ""
    spellings, adapter = idioms.current().hooks.get(function.key, (spellings, adapter))
    items = [python_literal(spellings), *filter(None, [adapter, options])]
    return bracketed(f'"{function.member}": Hook(', items, "),", 8)


def _options(function: Function) -> str:
    if not function.defaulted or any(p.variadic or p.keywords for p in function.params):
        return ""
    items = [
        f"{naming.parameter(param.name)}={python_literal(param.default)}"
        if param in function.defaulted
        else python_literal(naming.parameter(param.name))
        for param in function.params
    ]
    return bracketed("options=overrides.with_options(", items, ")", 12)
