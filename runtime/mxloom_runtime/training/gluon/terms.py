"""Formulas that are written once, and compute on arrays or build a graph of symbols."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators import table

_KINDS = (NDArray, Symbol)


class Term:
    """An array or a symbol. Arithmetic between two symbols does not broadcast."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        if not isinstance(value, _KINDS):
            given = "none" if value is None else type(value).__name__
            raise BadTypeError(f"expected an array or a symbol, but got {given}")
        self.value: Any = value

    def outputs(
        self, operator: str, *others: Term, name: str | None = None, **settings: Any
    ) -> list[Term]:
        inputs = self._with(others)
        if isinstance(self.value, NDArray):
            return list(map(Term, imperative.run(table.operation(operator, settings), inputs)))
        node = building.apply(operator, *inputs, name=name, **settings)
        return [Term(type(node)([head])) for head in node.heads]

    def apply(self, operator: str, *others: Term, name: str | None = None, **settings: Any) -> Term:
        if isinstance(self.value, NDArray):
            inputs = self._with(others) if others else [self.value]
            return Term(imperative.run(table.operation(operator, settings), inputs)[0])
        return self.outputs(operator, *others, name=name, **settings)[0]

    def combine(self, operation: str, other: Term | float, reflected: bool = False) -> Term:
        operand = self._with([other])[1] if isinstance(other, Term) else other
        return Term(self.value.combine(operation, operand, reflected))

    def _with(self, others: Any) -> list[Any]:
        values, is_symbol = [self.value], isinstance(self.value, Symbol)
        for other in others:
            if isinstance(other.value, Symbol) != is_symbol:
                raise BadTypeError("arrays and symbols cannot be mixed")
            values.append(other.value)
        return values

    def __add__(self, other: Term | float) -> Term:
        return self.combine("add", other)

    def __sub__(self, other: Term | float) -> Term:
        return self.combine("subtract", other)

    def __rsub__(self, other: float) -> Term:
        return self.combine("subtract", other, reflected=True)

    def __mul__(self, other: Term | float) -> Term:
        return self.combine("multiply", other)

    def __truediv__(self, other: Term | float) -> Term:
        return self.combine("divide", other)

    def __neg__(self) -> Term:
        return self.apply("negative")

    __radd__, __rmul__ = __add__, __mul__


def optional(value: Any) -> Term | None:
    return None if value is None else Term(value)


def values_of(terms: list[Term]) -> list[Any]:
    return [term.value for term in terms]
