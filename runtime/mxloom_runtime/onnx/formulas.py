"""The ONNX form of an operator that the spec defines by formulas."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast, promoted_dtype
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import BOOL, FLOAT64, Value
from mxloom_runtime.operators.numpy.base import common_dtype

Tree = Any
"""A number, a name, or a tuple of an operation and its operands."""


def _expm1(x: Value) -> Value:
    """Near 0, exp(x) - 1 would lose its digits to cancellation."""
    half = (x / 2).apply("Tanh")
    return (x.apply("Abs") < 1).where(2 * half / (1 - half), x.apply("Exp") - 1)


def _log1p(x: Value) -> Value:
    near = 2 * (x / (x + 2)).apply("Atanh")
    return (x.apply("Abs") < 0.5).where(near, (x + 1).apply("Log"))


def _hypot(x: Value, y: Value) -> Value:
    """In float64, where the squares of float32 numbers cannot overflow."""
    wide_x, wide_y = x.cast(FLOAT64), y.cast(FLOAT64)
    return (wide_x * wide_x + wide_y * wide_y).apply("Sqrt").cast(x.dtype)


def _nonzero(divisor: Value) -> Value:
    """An integer division by zero would stop the model."""
    return divisor.equals(0).where(1, divisor)


def _divide(x: Value, y: Value) -> Value:
    return x / y if x.dtype.kind == "f" else y.equals(0).where(0, x / _nonzero(y))


def _remainder(x: Value, y: Value) -> Value:
    if x.dtype.kind != "f":
        return x % _nonzero(y)
    rest = x.apply("Mod", y, fmod=1)
    return (rest.apply("Sign") * y < 0).where(rest + y, rest)


def _named(names: str) -> dict[str, Callable[..., Value]]:
    def applying(kind: str) -> Callable[..., Value]:
        return lambda first, *others: first.apply(kind, *others)

    return {name: applying(name.replace("arc", "a").title()) for name in names.split()}


_ON_ANY_NUMBERS: dict[str, Callable[..., Value]] = {
    **_named("abs sign max min"),
    "+": Value.__add__,
    "-": Value.__sub__,
    "*": Value.__mul__,
    "/": _divide,
    "%": _remainder,
    "<": Value.__lt__,
    "<=": Value.__le__,
    ">": Value.__gt__,
    ">=": Value.__ge__,
    "==": Value.equals,
    "!=": lambda x, y: ~x.equals(y),
    "negate": Value.__neg__,
    "trunc": Value.truncated,
    "limit": lambda x, bound: (bound > 0).where(x.clip(-bound, bound), x),
}
_ON_FLOATS: dict[str, Callable[..., Value]] = {
    **_named("sqrt exp log floor ceil erf sin cos tan sinh cosh tanh"),
    **_named("arcsin arccos arctan arcsinh arccosh arctanh"),
    "**": lambda x, y: x.apply("Pow", y),
    "cbrt": lambda x: x.apply("Sign") * x.apply("Abs").apply("Pow", 1 / 3),
    "log2": lambda x: x.apply("Log") / math.log(2),
    "log10": lambda x: x.apply("Log") / math.log(10),
    "expm1": _expm1,
    "log1p": _log1p,
    "hypot": _hypot,
}
_STRUCTURAL = ("cast", "select", "indicator", "and", "or")


def is_expressible(tree: Tree) -> bool:
    if not isinstance(tree, tuple):
        return True
    is_known = tree[0] in (*_ON_ANY_NUMBERS, *_ON_FLOATS, *_STRUCTURAL)
    return is_known and all(map(is_expressible, tree[1:]))


class _Evaluation:
    def __init__(self, at: Site, dtype: DType, inputs: Mapping[str, Value]) -> None:
        self._graph, self._dtype = at.graph, dtype
        self._working = dtype if dtype.kind == "f" else promoted_dtype(dtype)
        self.scope: dict[str, Any] = dict(at.kernel.settings)
        self.scope |= {name: value.cast(self._working) for name, value in inputs.items()}

    def value(self, tree: Tree) -> Value:
        if isinstance(tree, tuple):
            return self._applied(*tree)
        found = self.scope[tree] if isinstance(tree, str) else tree
        if isinstance(found, Value):
            return found
        needs_float = self._working.kind != "f" and isinstance(found, float)
        return self._graph.constant(found, FLOAT64 if needs_float else self._working)

    def _applied(self, operation: str, *trees: Tree) -> Value:
        if operation == "cast" and isinstance(number := self.scope.get(trees[0]), int | float):
            return self.value(cast(number, self._dtype))
        first, *others = operands = list(map(self.value, trees))
        match operation:
            case "cast" | "indicator":
                return first.cast(self._working)
            case "and" | "or":
                return first.apply(operation.title(), *others)
            case "select":
                return first.where(*_alike(others))
        if operation in _ON_ANY_NUMBERS:
            return _ON_ANY_NUMBERS[operation](*_alike(operands))
        if operation not in _ON_FLOATS:
            raise NoFormError(f"ONNX has no {operation}")
        floats = [v if v.dtype.kind == "f" else v.cast(FLOAT64) for v in _alike(operands)]
        result = _ON_FLOATS[operation](*floats)
        if self._working.kind == "f" or operation not in ("cbrt", "log2", "log10"):
            return result
        # An integer result is truncated, so log10(100) must not fall just short of 2.
        nearest = result.apply("Round")
        return ((result - nearest).apply("Abs") < 1e-12).where(nearest, result)


def _alike(values: Sequence[Value]) -> list[Value]:
    dtype = np.result_type(*(value.dtype for value in values))
    return [value.cast(dtype) for value in values]


def evaluate(
    names: Sequence[str], assignments: Mapping[str, Tree], at: Site, *inputs: Value
) -> Value:
    dtype = at.dtype
    if dtype == BOOL:
        # NumPy's comparisons do not round their scalar.
        dtype = common_dtype([value.dtype for value in inputs])
        dtype = FLOAT64 if dtype.kind != "f" and (at.get("scalar") or 0) % 1 else dtype
    evaluation = _Evaluation(at, dtype, dict(zip(names, inputs, strict=True)))
    for target, tree in assignments.items():
        evaluation.scope[target] = evaluation.value(tree)
    output: Value = evaluation.scope["output"]
    if output.known is not None:
        return output.apply("Expand", inputs[0].apply("Shape", dtype=np.dtype(np.int64)))
    return output
