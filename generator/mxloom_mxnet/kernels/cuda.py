"""Formula trees as CUDA functions of one element of each operand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mxloom_generator.model import Operator
from mxloom_mxnet.kernels import formulas
from mxloom_mxnet.kernels.formulas import (
    HEAD_GRADIENT,
    INDICATOR,
    NEGATE,
    OUTPUT,
    SELECT,
    Apply,
    Expression,
    Number,
    Variable,
    is_uniform,
)

_INFIX = {
    **{sign: sign for sign in ("+", "-", "*", "/", "==", "!=", "<", "<=", ">", ">=")},
    "and": "&&",
    "or": "||",
}
_FUNCTIONS = {
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")},
    "%": "modulo",
    "**": "pow",
    "abs": "fabs",
    "gamma": "tgamma",
    "gammaln": "lgamma",
    "max": "maximum",
    "min": "minimum",
}
_MOST_STATES = 3


@dataclass(frozen=True)
class Function:
    name: str
    body: Sequence[str]
    reads: int
    states: int = 0
    """The last operands, which it changes."""
    places_of_rates: tuple[int, ...] = ()
    """For an optimizer's step, those of `lr` and `wd` among the settings, or -1."""


def _source(expression: Expression, in_double: bool = False) -> str:
    """What depends on settings alone is computed in double precision, as Python would."""
    if is_uniform(expression) and not in_double:
        return f"(Real){_source(expression, in_double=True)}"
    if isinstance(expression, Number):
        return repr(float(expression.value))
    if isinstance(expression, Variable):
        return f"v_{expression.name}"
    operation, arguments = expression.operation, expression.arguments
    parts = [_source(argument, in_double) for argument in arguments]
    if operation in _INFIX:
        return f"({parts[0]} {_INFIX[operation]} {parts[1]})"
    if operation == "**" and arguments[1] == Number(2) and not in_double:
        return f"square({parts[0]})"
    forms = {
        SELECT: "({} ? {} : {})",
        NEGATE: "(-{})",
        INDICATOR: "(double){}" if in_double else "(Real){}",
        "cast": "{}",
    }
    if operation in forms:
        return forms[operation].format(*parts)
    return f"{_FUNCTIONS.get(operation, operation)}({', '.join(map(_bare, arguments, parts))})"


def _bare(expression: Expression, source: str) -> str:
    """Without the parentheses around the whole."""
    is_wrapped = isinstance(expression, Apply) and expression.operation in (*_INFIX, SELECT, NEGATE)
    return source[1:-1] if is_wrapped and not source.startswith(("(Real)", "(double)")) else source


def _body(
    assignments: Sequence[tuple[str, Expression]],
    operands: Sequence[str],
    settings: Sequence[str],
    states: Iterable[str] = (),
) -> list[str]:
    used = set(states).union(*(formulas.variables(value) for _, value in assignments))
    lines = [f"const double v_{n} = settings[{at}];" for at, n in enumerate(settings) if n in used]
    lines += [f"Real v_{name} = x[{at}];" for at, name in enumerate(operands) if name in used]
    declared = used.intersection(operands)
    for target, value in assignments:
        is_double = is_uniform(value) and target not in operands
        kind = "" if target in declared else "double " if is_double else "Real "
        lines.append(f"{kind}v_{target} = {_bare(value, _source(value, is_double))};")
        declared.add(target)
    return lines + [f"x[{operands.index(name)}] = v_{name};" for name in states]


def functions(operator: Operator, settings: Sequence[str]) -> list[Function]:
    """The output's, then one for each gradient."""
    program, name = formulas.parse(operator), f"formula_{operator.name}"
    inputs = [each.name for each in operator.inputs]
    states = [each.name for each in operator.inputs if each.auxiliary]
    assignments = [(each.target, each.value) for each in program.assignments]
    is_step = inputs == ["weight", "grad", *states] and len(states) <= _MOST_STATES
    rates = [settings.index(rate) if rate in settings else -1 for rate in ("lr", "wd") if is_step]
    body = [*_body(assignments, inputs, settings, states), f"return v_{OUTPUT};"]
    found = [Function(name, body, len(inputs), len(states), tuple(rates))]
    operands = [*inputs, HEAD_GRADIENT, OUTPUT]
    for at, each in enumerate(inputs):
        if each in program.gradients:
            body = _body([("_slope", program.gradients[each])], operands, settings)
            body[-1] = f"return {body[-1].partition(' = ')[2]}"
            found.append(Function(f"{name}_{at}", body, len(operands)))
    return found
