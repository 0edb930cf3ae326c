"""Functions on symbols that are a few calls of others."""

from __future__ import annotations

import math
from typing import Any

from mxloom._api.errors import InvalidValueError
from mxloom._api.sym_symbol import Symbol
from mxloom._api.sym_symbol import power as pow
from mxloom._extras.by_name import Operators, on_symbols
from mxloom._support import adapters
from mxloom._support.calls import Scope, call_located

__all__ = ["_internal", "histogram", "hypot", "ones", "pow", "zeros"]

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


def _constant(key: str, shape: Any, dtype: Any, name: str | None, kwargs: dict[str, Any]) -> Any:
    kwargs.pop("ctx", None)  # A graph runs wherever it is bound.
    with Scope("attr_scope", adapters.node_attributes(kwargs.pop("attr", None), kwargs) or {}):
        return call_located(key, shape, "float32" if dtype is None else dtype, name)


def zeros(shape: Any, dtype: Any = None, name: str | None = None, **kwargs: Any) -> Any:
    """A constant of zeros. A 0 in the shape is inferred from its consumer."""
    return _constant("sym.zeros", shape, dtype, name, kwargs)


def ones(shape: Any, dtype: Any = None, name: str | None = None, **kwargs: Any) -> Any:
    """A constant of ones. A 0 in the shape is inferred from its consumer."""
    return _constant("sym.ones", shape, dtype, name, kwargs)
