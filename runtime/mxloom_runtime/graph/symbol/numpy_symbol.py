"""The symbol of NumPy mode. Its class is what gives it NumPy's methods in Python."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.host import python_hosts
from mxloom_runtime.core.shape_convention import under_np_shape
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators import table

_PREFIX = re.compile("^_np[ix]?_")


class NumpySymbol(Symbol):
    """Its outputs are of this class, as is a node whose first input it is."""

    is_numpy = True

    def __setstate__(self, state: dict[str, str]) -> None:
        """Only Python has the class, so another language reads it as a classic symbol."""
        super().__setstate__(state)
        self.__class__ = NumpySymbol if python_hosts else Symbol  # type: ignore[assignment]


def symbol_view(symbol: Symbol, is_numpy: bool) -> Symbol:
    if symbol.is_numpy == is_numpy:
        return symbol
    return (NumpySymbol if is_numpy else Symbol)(symbol.heads)


def build(operator: str, inputs: Sequence[Symbol], settings: Mapping[str, Any]) -> list[Symbol]:
    with under_np_shape():
        operation = table.operation(operator, settings)
    operation.require_input_count(len(inputs))
    node = building.node(operation, inputs, None, hint=_PREFIX.sub("", operator))
    return [NumpySymbol([head]) for head in node.heads]
