"""Functions on symbols that are a few calls of others."""

from __future__ import annotations

import math
from typing import Any

from mxloom._api.errors import InvalidValueError
from mxloom._api.sym_symbol import Symbol
from mxloom._api.sym_symbol import power as pow
from mxloom._extras.by_name import Operators, on_symbols

__all__ = ["_internal", "histogram", "hypot", "pow"]

_internal = Operators("mxloom.sym._internal", on_symbols)


def hypot(left: Any, right: Any) -> Any:
    """The hypotenuse of each pair of legs. Either may be a number."""
    if isinstance(left, Symbol) and isinstance(right, Symbol):
        return on_symbols("_hypot", left, right)
    if isinstance(left, Symbol) or isinstance(right, Symbol):
        symbol, number = (left, right) if isinstance(left, Symbol) else (right, left)
        return on_symbols("_hypot_scalar", symbol, scalar=number)
    return math.hypot(left, right)


def histogram(
    a: Symbol, bins: int | Symbol = 10, range: tuple[float, float] | None = None, **kwargs: Any
) -> Symbol:
    """The counts and the edges, for given edges or a number of equal bins over a range."""
    if isinstance(bins, Symbol):
        return on_symbols("_histogram", a, bins, **kwargs)
    if range is None:
        raise InvalidValueError("a histogram with a number of bins needs a range")
    return on_symbols("_histogram", a, bin_cnt=bins, range=range, **kwargs)
