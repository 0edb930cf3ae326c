"""Formula trees as C kernels on vectors of float32."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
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

_INFIX = {"+", "-", "*", "/", "==", "!=", "<", "<=", ">", ">="}
_ON_VECTORS = {"abs", "sign", "sqrt", "exp", "tanh", "erf", "max", "min", INDICATOR}
_ON_DOUBLES = {"abs": "fabs", "sqrt": "sqrt", "exp": "exp", "**": "pow"}
_RESULT, _SLOPE = "_result", "_slope"


class _NotVectorizedError(Exception):
    """NumPy has vector code of its own for such a function, so its kernel is used."""


@dataclass(frozen=True)
class Function:
    suffix: str
    setup: Sequence[str]
    body: Sequence[str]


@dataclass(frozen=True)
class Compiled:
    name: str
    """With a digest, so that a library that was built from another formula is not used."""
    symbol: str
    functions: Sequence[Function]


def _double(expression: Expression) -> str:
    match expression:
        case Number(value):
            return repr(float(value))
        case Variable(name):
            return f"v_{name}"
    operation, parts = expression.operation, list(map(_double, expression.arguments))
    if operation in _INFIX:
        return f"({parts[0]} {operation} {parts[1]})"
    if operation in _ON_DOUBLES:
        return f"{_ON_DOUBLES[operation]}({', '.join(parts)})"
    if operation in ("cast", INDICATOR, NEGATE):
        return {"cast": "{}", INDICATOR: "(double){}", NEGATE: "(-{})"}[operation].format(*parts)
    if operation == SELECT:
        return "({} ? {} : {})".format(*parts)
    raise _NotVectorizedError


def _vector(expression: Expression) -> str:
    if is_uniform(expression):
        return f"splat((float){_double(expression)})"
    if isinstance(expression, Variable):
        return f"v_{expression.name}"
    assert isinstance(expression, Apply)
    operation, arguments = expression.operation, expression.arguments
    parts = list(map(_vector, arguments))
    if operation in _INFIX:
        return f"({parts[0]} {operation} {parts[1]})"
    if operation in _ON_VECTORS:
        return f"vec_{operation}({', '.join(parts)})"
    if operation in ("and", "or") and not any(map(is_uniform, arguments)):
        return f"({parts[0]} {'&' if operation == 'and' else '|'} {parts[1]})"
    if operation == SELECT and is_uniform(arguments[0]):
        return f"({_double(arguments[0])} ? {parts[1]} : {parts[2]})"
    match operation, arguments:
        case "**", (_, Number(2)):
            return f"({parts[0]} * {parts[0]})"
        case "limit", (_, bound):
            return f"vec_limit({parts[0]}, (float){_double(bound)})"
    if operation in (SELECT, NEGATE):
        return f"choose({', '.join(parts)})" if operation == SELECT else f"(-{parts[0]})"
    raise _NotVectorizedError


def _function(
    suffix: str,
    assignments: Iterable[tuple[str, Expression]],
    arrays: Sequence[str],
    written: Mapping[str, str],
    settings: Sequence[str],
) -> Function:
    """`arrays` names the operands in order. `written` gives each result's array."""
    assignments = list(assignments)
    used = set(written).union(*(formulas.variables(value) for _, value in assignments))
    setup = [
        f"double v_{name} = args->settings[{at}];"
        for at, name in enumerate(settings)
        if name in used
    ]
    touched = {*used, *written.values()}
    setup += [
        f"float *a_{name} = args->arrays[{at}];"
        for at, name in enumerate(arrays)
        if name in touched
    ]
    known = [name for name in arrays if name in used]
    body = [f"vec v_{name} = READ(a_{name});" for name in known]
    for target, value in assignments:
        if is_uniform(value) and target not in written:
            setup.append(f"double v_{target} = {_double(value)};")
        else:
            body.append(f"{'' if target in known else 'vec '}v_{target} = {_vector(value)};")
    body += [f"WRITE(a_{array}, v_{name});" for name, array in written.items()]
    return Function(suffix, setup, body)


def compiled(operator: Operator, settings: Sequence[str]) -> Compiled | None:
    program = formulas.parse(operator)
    inputs = [each.name for each in operator.inputs]
    written = {
        OUTPUT: _RESULT,
        **{each.name: each.name for each in operator.inputs if each.auxiliary},
    }
    gradients = {at: program.gradients[n] for at, n in enumerate(inputs) if n in program.gradients}
    assignments = [(each.target, each.value) for each in program.assignments]
    if len(inputs) > 8 or any(is_uniform(v) for target, v in assignments[:-1] if target in written):
        return None
    try:
        functions = [_function("", assignments, [_RESULT, *inputs], written, settings)] + [
            _function(
                f"_{at}",
                [(_SLOPE, value)],
                [_RESULT, *inputs, HEAD_GRADIENT, OUTPUT],
                {_SLOPE: _RESULT},
                settings,
            )
            for at, value in gradients.items()
        ]
    except _NotVectorizedError:
        return None
    digest = hashlib.sha256(repr(functions).encode()).hexdigest()[:8]
    symbol = f"formula_{operator.name}"
    return Compiled(f"{operator.name}:{digest}", symbol, functions)
