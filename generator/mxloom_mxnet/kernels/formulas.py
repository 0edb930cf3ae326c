"""An operator's formulas as checked trees, from which a kernel in any language can be written.

A formula is a Python expression over numbers, inputs, numeric settings and earlier targets. It may
use `+ - * / % **`, single comparisons, `and`, `or`, `a if condition else b`, and `FUNCTIONS`.
A condition is 1 or 0 where a number is wanted. As in C, integer division rounds towards zero.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mxloom_generator.model import Formula, Operator
from mxloom_generator.problems import Problem, SpecError, suggestion
from mxloom_generator.typesystem import Primitive

OUTPUT = "output"
HEAD_GRADIENT = "grad"

FUNCTIONS = {
    **dict.fromkeys(("abs", "sign", "sqrt", "exp", "expm1", "log", "log1p"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "tanh", "floor", "ceil", "trunc"), 1),
    **dict.fromkeys(("arcsin", "arccos", "arctan", "sinh", "cosh"), 1),
    **dict.fromkeys(("arcsinh", "arccosh", "arctanh", "cbrt", "log2", "log10"), 1),
    **dict.fromkeys(("erf", "erfinv", "gamma", "gammaln", "digamma"), 1),
    "hypot": 2,
    "max": 2,
    "min": 2,
    "cast": 1,  # A setting, converted to the dtype of the inputs.
    "limit": 2,  # A value, clipped to plus or minus a setting if that is above 0.
}
"""The number of arguments of each function."""


@dataclass(frozen=True)
class Number:
    value: int | float


@dataclass(frozen=True)
class Variable:
    name: str
    uniform: bool
    """The same for every element: a setting, or computed from settings alone."""


@dataclass(frozen=True)
class Apply:
    """An operation: a function's name, an operator's symbol, or one of the three below."""

    operation: str
    arguments: tuple[Expression, ...]


NEGATE = "negate"
SELECT = "select"
"""A condition, the value where it holds, and the value elsewhere."""
INDICATOR = "indicator"
"""A condition as a number."""

Expression = Number | Variable | Apply


@dataclass(frozen=True)
class Assignment:
    target: str
    value: Expression


@dataclass(frozen=True)
class Program:
    assignments: tuple[Assignment, ...]
    gradients: Mapping[str, Expression]
    """By input. One that is absent has a gradient of zero."""


def walk(expression: Expression) -> Iterator[Expression]:
    yield expression
    if isinstance(expression, Apply):
        for argument in expression.arguments:
            yield from walk(argument)


def variables(expression: Expression) -> set[str]:
    return {node.name for node in walk(expression) if isinstance(node, Variable)}


def is_uniform(expression: Expression) -> bool:
    return all(node.uniform for node in walk(expression) if isinstance(node, Variable))


_ARITHMETIC = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%", ast.Pow: "**"}
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_NUMERIC = (Primitive.BOOL, Primitive.INT, Primitive.FLOAT)
_LONGEST, _DEEPEST = 1000, 64


class _FormulaError(Exception):
    pass


def _tree(text: str) -> ast.expr:
    if len(text) > _LONGEST or "\0" in text:
        raise _FormulaError(f"a formula is printable text of at most {_LONGEST} characters")
    too_deep = _FormulaError(f"a formula has at most {_DEEPEST} levels; name some of its parts")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (RecursionError, MemoryError):  # How the parser reports a stack overflow.
        raise too_deep from None
    level: list[ast.AST] = [tree]
    for _ in range(_DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise too_deep
    return tree


def _condition(node: ast.expr, scope: Mapping[str, bool]) -> Expression:
    match node:
        case ast.Compare(left, [operator], [right]) if type(operator) in _COMPARISONS:
            return Apply(_COMPARISONS[type(operator)], (_value(left, scope), _value(right, scope)))
        case ast.Compare():
            raise _FormulaError(f"'{ast.unparse(node)}' is not one comparison of two numbers")
        case ast.BoolOp(operator, [first, *others]):
            result = _condition(first, scope)
            for other in others:
                word = "and" if isinstance(operator, ast.And) else "or"
                result = Apply(word, (result, _condition(other, scope)))
            return result
    return Apply("!=", (_value(node, scope), Number(0)))


def _call(name: str, arguments: tuple[Expression, ...]) -> Expression:
    if name not in FUNCTIONS:
        raise _FormulaError(f"unknown function '{name}'{suggestion(name, FUNCTIONS)}")
    if len(arguments) != FUNCTIONS[name]:
        raise _FormulaError(f"'{name}' takes {FUNCTIONS[name]} argument(s), not {len(arguments)}")
    if name in ("cast", "limit") and not is_uniform(arguments[-1]):
        raise _FormulaError(f"the last argument of '{name}' may depend on settings alone")
    return Apply(name, arguments)


def _value(node: ast.expr, scope: Mapping[str, bool]) -> Expression:
    """`scope` maps each name to whether its value is the same for every element."""
    match node:
        case ast.Constant(int() | float() as number) if abs(number) <= sys.float_info.max:
            return Number(number + 0)  # True is 1.
        case ast.Name(name):
            if name not in scope:
                raise _FormulaError(f"unknown name '{name}'{suggestion(name, scope)}")
            return Variable(name, scope[name])
        case ast.UnaryOp(ast.USub(), operand):
            return Apply(NEGATE, (_value(operand, scope),))
        case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
            return Apply(_ARITHMETIC[type(operator)], (_value(left, scope), _value(right, scope)))
        case ast.Compare() | ast.BoolOp():
            return Apply(INDICATOR, (_condition(node, scope),))
        case ast.IfExp(test, body, orelse):
            return Apply(
                SELECT, (_condition(test, scope), _value(body, scope), _value(orelse, scope))
            )
        case ast.Call(ast.Name(name), arguments, []):
            return _call(name, tuple(_value(argument, scope) for argument in arguments))
    raise _FormulaError(f"'{ast.unparse(node)}' is not part of the formula language")


def parse(operator: Operator) -> Program:
    """Raise SpecError with every mistake in the operator's formulas and gradients."""
    problems: list[Problem] = []

    def report(place: Formula | Operator, cause: str) -> None:
        problems.append(Problem(place.location, f"{operator.name}: {cause}"))

    def expression(formula: Formula, scope: Mapping[str, bool]) -> Expression:
        try:
            return _value(_tree(formula.expression), scope)
        except SyntaxError as error:
            report(formula, f"cannot read '{formula.expression}': {error.msg}")
        except _FormulaError as error:
            report(formula, str(error))
        return Variable(formula.target, uniform=False)

    inputs = [each.name for each in operator.inputs]
    states = [each.name for each in operator.inputs if each.auxiliary]
    given = {param.name: True for param in operator.params if param.type in _NUMERIC}
    given |= dict.fromkeys(inputs, False)
    if not inputs or any(each.variadic or each.conditional for each in operator.inputs):
        report(operator, "formulas need a fixed number of inputs, and at least one")
    if states and (operator.broadcasts or operator.gradients):
        report(operator, "formulas with auxiliary inputs can neither broadcast nor have gradients")

    scope, assignments = dict(given), []
    for formula in operator.formulas:
        value = expression(formula, scope)
        if formula.target in given and formula.target not in states:
            report(formula, f"'{formula.target}' cannot be assigned: it is no auxiliary input")
        elif not formula.target.isidentifier():
            report(formula, f"'{formula.target}' is not a name")
        scope[formula.target] = is_uniform(value)
        assignments.append(Assignment(formula.target, value))
    if OUTPUT not in scope:
        report(operator, f"no formula assigns '{OUTPUT}'")

    gradients = {}
    for formula in operator.gradients:
        if formula.target not in inputs:
            report(formula, f"'{formula.target}' is no input{suggestion(formula.target, inputs)}")
        if HEAD_GRADIENT in given:
            report(formula, f"'{HEAD_GRADIENT}' is the head gradient here, so nothing else can be")
        gradients[formula.target] = expression(
            formula, given | {HEAD_GRADIENT: False, OUTPUT: False}
        )

    if problems:
        raise SpecError(problems)
    return Program(tuple(assignments), gradients)
