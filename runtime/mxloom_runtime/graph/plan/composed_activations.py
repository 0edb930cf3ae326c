"""Recognizes the activations that programs compose from elementwise operators."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.graph.symbol.graph import Node
from mxloom_runtime.operators.table import Operation

_MOST_NODES = 6
_PRODUCTS = ("elemwise_mul", "broadcast_mul")


class _Product(NamedTuple):
    """A number times some functions of the activation's input, x, whose names are sorted."""

    coefficient: float
    factors: tuple[str, ...]

    def equals(self, other: _Product) -> bool:
        is_close = math.isclose(self.coefficient, other.coefficient, rel_tol=1e-15)
        return is_close and self.factors == other.factors


_KNOWN = {
    Activation.RELU6: _Product(1, ("relu6(x)",)),
    Activation.SWISH: _Product(1, ("sigmoid(x)", "x")),
    Activation.HARD_SWISH: _Product(1 / 6, ("relu6(x + 3)", "x")),
}


def _applied(operation: Operation, inputs: Sequence[_Product]) -> _Product | None:
    name, settings, (first, *others) = operation.name, operation.kernel.settings, inputs
    if name in _PRODUCTS:
        factors = sorted(first.factors + others[0].factors)
        return _Product(first.coefficient * others[0].coefficient, tuple(factors))
    if name == "_mul_scalar":
        return first._replace(coefficient=first.coefficient * settings["scalar"])
    if name == "_div_scalar" and settings["scalar"]:
        return first._replace(coefficient=first.coefficient / settings["scalar"])
    if others or first.coefficient != 1 or len(first.factors) > 1:
        return None
    (inner,) = first.factors
    if name == "_plus_scalar" and settings["scalar"] == 3:
        return _Product(1, (f"{inner} + 3",))
    if name == "clip" and (settings["a_min"], settings["a_max"]) == (0, 6):
        return _Product(1, (f"relu6({inner})",))
    if name == "sigmoid" or (name == "Activation" and settings["act_type"] == "sigmoid"):
        return _Product(1, (f"sigmoid({inner})",))
    return None


def recognize(
    source: Node,
    readers: Mapping[Node, Sequence[Node | None]],
    operation_of: Callable[[Node], Operation | None],
) -> tuple[Activation, list[Node]] | None:
    """The activation that is all that reads a node's output, and its nodes in their order.

    `operation_of` is None for a node that cannot be fused.
    """
    values = {source: _Product(1, ("x",))}
    for _ in range(_MOST_NODES):
        waiting = [reader for node in values for reader in readers[node] if reader not in values]
        ready = [n for n in waiting if n and all(each.node in values for each in n.inputs)]
        if not ready or not (operation := operation_of(node := ready[0])):
            return None
        if not (value := _applied(operation, [values[each.node] for each in node.inputs])):
            return None
        values[node] = value
        for activation, form in _KNOWN.items():
            if value.equals(form) and set(waiting) == {node}:
                return activation, list(values)[1:]
    return None
