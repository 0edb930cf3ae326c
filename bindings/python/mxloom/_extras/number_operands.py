"""The functions of two operands in `nd`, which also take two plain numbers."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable
from numbers import Number
from typing import Any

from mxloom._api import nd_ndarray, nd_operator_functions

__all__ = [
    "add",
    "divide",
    "equal",
    "greater",
    "greater_equal",
    "lesser",
    "lesser_equal",
    "maximum",
    "minimum",
    "modulo",
    "multiply",
    "not_equal",
    "power",
    "subtract",
]

_Binary = Callable[..., Any]


def _or_on_numbers(on_arrays: _Binary, on_numbers: _Binary) -> _Binary:
    @functools.wraps(on_arrays)
    def apply(*operands: Any, **named: Any) -> Any:
        given = (*operands, *named.values())
        if not all(isinstance(each, Number) for each in given):
            return on_arrays(*operands, **named)
        result = on_numbers(*inspect.signature(on_arrays).bind(*operands, **named).args)
        return int(result) if isinstance(result, bool) else result

    return apply


add = _or_on_numbers(nd_operator_functions.add, operator.add)
subtract = _or_on_numbers(nd_operator_functions.subtract, operator.sub)
multiply = _or_on_numbers(nd_operator_functions.multiply, operator.mul)
divide = _or_on_numbers(nd_operator_functions.divide, operator.truediv)
modulo = _or_on_numbers(nd_operator_functions.modulo, operator.mod)
equal = _or_on_numbers(nd_operator_functions.equal, operator.eq)
not_equal = _or_on_numbers(nd_operator_functions.not_equal, operator.ne)
greater = _or_on_numbers(nd_operator_functions.greater, operator.gt)
greater_equal = _or_on_numbers(nd_operator_functions.greater_equal, operator.ge)
lesser = _or_on_numbers(nd_operator_functions.lesser, operator.lt)
lesser_equal = _or_on_numbers(nd_operator_functions.lesser_equal, operator.le)
power = _or_on_numbers(nd_ndarray.power, operator.pow)
maximum = _or_on_numbers(nd_ndarray.maximum, max)
minimum = _or_on_numbers(nd_ndarray.minimum, min)
