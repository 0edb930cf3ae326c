"""Template data for the positional forms of operators, in `IO` and as pure expressions."""

from __future__ import annotations

from dataclasses import dataclass

from mxloom_generator.model import Function, Library, Operator, Param
from mxloom_generator.rendering import check_distinct
from mxloom_generator.targets.haskell import functions, naming, typemap
from mxloom_generator.targets.haskell.text import markup
from mxloom_generator.typesystem import Primitive
from mxloom_mxnet.haskell import expressions

_ARITIES = {1: "unary", 2: "binary", 3: "ternary"}


@dataclass(frozen=True)
class Argument:
    key: str
    local: str
    type: str
    doc: str
    param: Param


@dataclass(frozen=True)
class Form:
    name: str
    key: str
    """The operator's name in both `nd` and `sym`."""
    topic: str
    doc: str
    settings: list[Argument]
    inputs: list[Argument]
    optional: list[Param]
    """What the form whose name ends in `With` takes by name. Empty if there is no such form."""
    arguments: list[str]
    variadic: bool
    is_layer: bool
    """It leaves out inputs, for which a graph makes variables, so it is for symbols alone."""
    random: bool

    @property
    def names(self) -> list[str]:
        return [self.name, f"{self.name}With"] if self.optional else [self.name]

    @property
    def named(self) -> list[str]:
        return [
            f'Optional "{naming.label(p.name)}" {typemap.atom(p.type, expected=True)}'
            for p in self.optional
        ]

    @property
    def named_doc(self) -> str:
        entries = filter(None, map(functions.named_entry, self.optional))
        return "\n\n".join([f"'{self.name}' with its optional arguments.", *entries])

    @property
    def lift(self) -> str | None:
        """The function that makes an expression of it, if it is pure."""
        if self.is_layer or self.random:
            return None
        return "variadic" if self.variadic else _ARITIES.get(len(self.inputs))

    @property
    def in_expressions(self) -> str:
        """An instance's method or a function that also takes numbers, or else its own name."""
        return (expressions.FLOATING | expressions.BROADCASTING).get(self.key, self.name)


def forms(library: Library) -> list[Form]:
    offered = [
        (function, function.operator)
        for function in library.functions
        if function.namespace == "sym" and function.operator and _order(function.operator)
    ]
    found = [(_form(function, operator), function.location) for function, operator in offered]
    names = [(name, location) for form, location in found for name in form.names]
    check_distinct("Haskell", names, expressions.EXPRESSION_NAMES)
    return [form for form, _ in found]


def _order(operator: Operator) -> tuple[str, ...]:
    """Unless the spec gives an order, only a plain elementwise formula has a positional form."""
    is_plain = not any(p.required for p in operator.params) and not any(
        each.auxiliary for each in operator.inputs
    )
    plain = tuple(each.name for each in operator.inputs if operator.formulas and is_plain)
    return operator.positional or plain


def _form(function: Function, operator: Operator) -> Form:
    order, params = _order(operator), {param.name: param for param in function.params}
    inputs = {each.name: each for each in operator.inputs}
    absent = [each for each in operator.inputs if each.name not in order]
    is_layer = any(not each.conditional for each in absent)
    variadic = any(each.variadic for each in operator.inputs)
    # Where an input cannot be given, neither can the switch that calls for it.
    switches = {e.when[0] for e in absent if e.when and params[e.when[0]].type is Primitive.BOOL}
    hidden = set() if is_layer else {*inputs, *switches}
    passed = [params[each.name] for each in (*operator.inputs, *operator.params)]
    optional = [param for param in passed if param.name not in {*order, *hidden}]

    def argument(name: str, type_: str) -> Argument:
        param = params[name]
        doc = " ".join(markup(f"`{name}`{param.doc and ': '}{param.doc}").split())
        return Argument(name, naming.local(name), type_, doc, param)

    def encoded(param: Param) -> str:
        local = naming.local(param.name)
        if param in optional:
            return f'named "{naming.label(param.name)}" named\''
        if param.name not in order:
            return "Omitted"
        if param.name in inputs:
            return f"{'operands' if variadic else 'operand'} {local}"
        return f"encode @{typemap.atom(param.type)} {local}"

    return Form(
        name=naming.function(function),
        key=function.member,
        topic=function.topic,
        doc=markup(function.doc),
        settings=[argument(n, typemap.spell(params[n].type)) for n in order if n not in inputs],
        inputs=[argument(n, "Symbol" if is_layer else "t") for n in order if n in inputs],
        optional=[*optional, params["name"]] if optional else [],
        arguments=list(map(encoded, passed)),
        variadic=variadic,
        is_layer=is_layer,
        random=operator.random,
    )
