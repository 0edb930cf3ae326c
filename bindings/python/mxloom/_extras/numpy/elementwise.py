"""The ufuncs, and the other functions of single elements."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mxloom._api.nd_ndarray import NDArray
from mxloom._extras.numpy.operators import Tensor, apply, as_tensor, is_number, is_tensor, written
from mxloom._extras.numpy.ufunc_options import require_defaults
from mxloom._support.calls import call

__all__ = [
    "abs", "absolute", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "around", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "cbrt", "ceil",
    "clip", "copysign", "cos", "cosh", "deg2rad", "degrees", "divide", "equal", "exp", "expm1",
    "fabs", "fix", "floor", "greater", "greater_equal", "hypot", "invert", "isfinite", "isinf",
    "isnan", "isneginf", "isposinf", "lcm", "ldexp", "less", "less_equal", "log", "log10", "log1p",
    "log2", "logical_not", "maximum", "minimum", "mod", "multiply", "nan_to_num", "negative",
    "not_equal", "power", "rad2deg", "radians", "reciprocal", "remainder", "rint", "round",
    "round_", "sign", "sin", "sinh", "sqrt", "square", "subtract", "tan", "tanh", "true_divide",
    "trunc",
]  # fmt: skip

_Ufunc = Callable[..., Tensor]


def _named(function: _Ufunc, name: str) -> _Ufunc:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"NumPy's `{name}`, for arrays and symbols."
    return function


def _unary(name: str, operator: str = "") -> _Ufunc:
    operator = operator or f"_npi_{name}"
    is_test = name.startswith("is")

    def function(x: Tensor, out: Tensor = None, **kwargs: Any) -> Tensor:
        require_defaults(name, kwargs)
        if is_test and isinstance(out, NDArray) and out.dtype != bool:
            raise TypeError(f"{name} writes booleans, but out is {out.dtype}")
        if isinstance(x, NDArray):
            return written(call("numpy.combine", operator, x, None), out)
        return getattr(np, name)(x) if is_number(x) else apply(operator, x, out=out)

    return _named(function, name)


def _binary(name: str, reflected: str = "", operator: str = "", scalar: str = "") -> _Ufunc:
    """`reflected` names the operator for a number on the left, unless the function commutes."""
    operator, scalar = operator or f"_npi_{name}", scalar or f"_npi_{name}_scalar"
    reflected = f"_npi_{reflected}_scalar" if reflected else scalar

    def function(x1: Tensor, x2: Tensor, out: Tensor = None, **kwargs: Any) -> Tensor:
        if kwargs:
            require_defaults(name, kwargs)
        if isinstance(x1, NDArray) and isinstance(x2, NDArray):
            result = call("numpy.combine", operator, x1, x2)
        elif is_number(x2):
            if is_number(x1):
                return getattr(np, name)(x1, x2)
            result = _with_number(scalar, x1, x2, isinstance(x2, int | np.integer))
        elif is_number(x1):
            result = _with_number(reflected, x2, x1, is_int=False)
        else:
            result = apply(operator, x1, x2)
        return result if out is None else written(result, out)

    return _named(function, name)


def _with_number(operator: str, x: Tensor, number: Any, is_int: bool) -> Tensor:
    """Without `is_int`, a graph makes float64 of integers. MXNet sets it only on the right."""
    number = int(number) if isinstance(number, bool | np.bool_) else number
    if isinstance(x, NDArray):
        return call("numpy.combine", operator, x, number)
    return apply(operator, x, scalar=number, is_int=is_int)


add = _binary("add")
subtract = _binary("subtract", "rsubtract")
multiply = _binary("multiply")
divide = true_divide = _binary("true_divide", "rtrue_divide")
mod = remainder = _binary("mod", "rmod")
power = _binary("power", "rpower")
maximum = _binary("maximum", operator="broadcast_maximum", scalar="_maximum_scalar")
minimum = _binary("minimum", operator="broadcast_minimum", scalar="_minimum_scalar")
hypot = _binary("hypot", scalar="_hypot_scalar")
arctan2 = _binary("arctan2", "rarctan2")
copysign = _binary("copysign", "rcopysign")
ldexp = _binary("ldexp", "rldexp")
lcm = _binary("lcm")
bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
equal = _binary("equal")
not_equal = _binary("not_equal")
greater = _binary("greater", "less")
greater_equal = _binary("greater_equal", "less_equal")
less = _binary("less", "greater")
less_equal = _binary("less_equal", "greater_equal")

abs = absolute = fabs = _unary("absolute")
degrees = rad2deg = _unary("degrees")
radians = deg2rad = _unary("radians")
invert = bitwise_not = _unary("bitwise_not")
negative = _unary("negative")
sign = _unary("sign")
reciprocal = _unary("reciprocal")
square = _unary("square")
sqrt = _unary("sqrt")
cbrt = _unary("cbrt")
exp = _unary("exp")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
arcsin = _unary("arcsin")
arccos = _unary("arccos")
arctan = _unary("arctan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
arcsinh = _unary("arcsinh")
arccosh = _unary("arccosh")
arctanh = _unary("arctanh")
ceil = _unary("ceil")
floor = _unary("floor")
trunc = _unary("trunc")
fix = _unary("fix")
rint = _unary("rint")
logical_not = _unary("logical_not")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
isposinf = _unary("isposinf")
isneginf = _unary("isneginf")


def around(x: Tensor, decimals: int = 0, out: Tensor = None) -> Tensor:
    """Rounds to some decimals. A tie goes to the even one."""
    return (
        np.around(x, decimals)
        if is_number(x)
        else apply("_npi_around", x, decimals=decimals, out=out)
    )


round = round_ = around


def clip(a: Tensor, a_min: Any, a_max: Any, out: Tensor = None) -> Tensor:
    """Limits each element. One bound may be None."""
    if a_min is None and a_max is None:
        raise ValueError("clip needs at least one bound")
    if is_number(a_min) and is_number(a_max) and not is_number(a):
        return apply("clip", a, a_min=a_min, a_max=a_max, out=out)
    a = a if a_min is None else maximum(a, a_min)
    return written(a if a_max is None else minimum(a, a_max), out)


def nan_to_num(
    x: Tensor,
    copy: bool = True,
    nan: float = 0.0,
    posinf: float | None = None,
    neginf: float | None = None,
) -> Tensor:
    """Replaces NaN and the infinities, by default with 0 and the dtype's extremes."""
    if is_number(x):
        return np.nan_to_num(x, nan=nan, posinf=posinf, neginf=neginf)
    out = x if is_tensor(x) and not copy else None
    return apply("_npi_nan_to_num", as_tensor(x), nan=nan, posinf=posinf, neginf=neginf, out=out)
