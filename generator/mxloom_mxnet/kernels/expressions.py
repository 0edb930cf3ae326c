"""Formula trees as Python source."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Collection

from mxloom_mxnet.kernels.formulas import (
    INDICATOR,
    NEGATE,
    SELECT,
    Apply,
    Expression,
    Number,
    Variable,
    is_uniform,
    walk,
)

_SPECIAL = ("digamma", "erf", "erfinv", "gamma", "gammaln")
HELPERS = ("cast", "divide", "indicator", "limit", "power", "special")
"""The functions of the runtime's `arithmetic` module that the source may call."""

_RESERVED = {*HELPERS, "self", "np", "functions", "inputs", "dtype", "position", "gradient"}
_OPERATORS = {"+", "-", "*", "==", "!=", "<", "<=", ">", ">="}
_TRACED_OPERATORS = {*_OPERATORS, "/", "%", "**"}
_CALLS = {
    "/": "divide",
    "**": "power",
    "%": "np.mod",
    "and": "np.logical_and",
    "or": "np.logical_or",
    "max": "np.maximum",
    "min": "np.minimum",
    "limit": "limit",
    **{name: f"special().{name}" for name in _SPECIAL},
    INDICATOR: "indicator",
    SELECT: "np.where",
}


def local_name(name: str) -> str:
    return f"{name}_" if name in _RESERVED or keyword.iskeyword(name) else name


def _source(expression: Expression, traced: bool) -> str:
    """Fully parenthesized."""
    if isinstance(expression, Number):
        return repr(expression.value)
    if isinstance(expression, Variable):
        return local_name(expression.name)
    operation = expression.operation
    parts = [_source(argument, traced) for argument in expression.arguments]
    recorded = traced and not is_uniform(expression)
    if operation == NEGATE:
        return f"(-{parts[0]})"
    if operation in (_TRACED_OPERATORS if recorded else _OPERATORS):
        return f"({parts[0]} {operation} {parts[1]})"
    if operation == SELECT and is_uniform(expression.arguments[0]):
        return f"({parts[1]} if {parts[0]} else {parts[2]})"
    if operation == "cast":
        return parts[0] if traced else f"cast({parts[0]}, dtype)"
    if recorded:
        return parts[0] if operation == INDICATOR else f"functions.{operation}({parts[0]})"
    call = f"{_CALLS.get(operation, f'np.{operation}')}({', '.join(parts)})"
    # A NumPy scalar would widen a float32 array, which a Python number does not.
    return (
        f"{call}.item()"
        if is_uniform(expression) and _CALLS.get(operation, "np.").startswith("np.")
        else call
    )


def numpy_source(expression: Expression) -> str:
    return ast.unparse(ast.parse(_source(expression, traced=False)))


def traced_source(expression: Expression) -> str:
    """Source that computes with recorded arrays."""
    return ast.unparse(ast.parse(_source(expression, traced=True)))


def is_traceable(expression: Expression, unary_operators: Collection[str]) -> bool:
    """Whether every operation on an array is a Python operator or one of these operators."""
    offered = {*_TRACED_OPERATORS, NEGATE, INDICATOR, *unary_operators}
    return not is_uniform(expression) and all(
        node.operation in offered or is_uniform(node)
        for node in walk(expression)
        if isinstance(node, Apply)
    )
