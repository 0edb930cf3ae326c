"""Answers calls of NumPy's own functions on mxloom's arrays, as NEP 13 and NEP 18 describe."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, TypeVar

import numpy as np

from mxloom._api.nd_ndarray import NDArray
from mxloom._extras.numpy import fallback

__all__ = [
    "_NUMPY_ARRAY_FUNCTION_LIST", "_NUMPY_ARRAY_UFUNC_LIST", "with_array_function_protocol",
    "with_array_ufunc_protocol",
]  # fmt: skip

_Function = TypeVar("_Function", bound=Callable[..., Any])

_NUMPY_ARRAY_FUNCTION_LIST = [
    "all", "amax", "amin", "any", "append", "argmax", "argmin", "argsort", "around", "array_split",
    "atleast_1d", "atleast_2d", "atleast_3d", "bincount", "broadcast_arrays", "broadcast_to",
    "clip", "column_stack", "concatenate", "copy", "cumsum", "delete", "diag", "diag_indices_from",
    "diagflat", "diagonal", "diff", "dot", "dsplit", "dstack", "ediff1d", "einsum", "empty_like",
    "expand_dims", "fix", "flip", "fliplr", "flipud", "full_like", "hsplit", "hstack", "inner",
    "insert", "isfinite", "isinf", "isnan", "isneginf", "isposinf", "linalg.cholesky", "linalg.eig",
    "linalg.eigh", "linalg.eigvals", "linalg.eigvalsh", "linalg.inv", "linalg.norm", "linalg.pinv",
    "linalg.solve", "linalg.tensorinv", "linalg.tensorsolve", "max", "may_share_memory", "mean",
    "meshgrid", "min", "nan_to_num", "nonzero", "ones_like", "outer", "pad", "percentile",
    "polyval", "prod", "product", "quantile", "ravel", "repeat", "reshape", "resize", "roll",
    "round", "round_", "shape", "shares_memory", "sometrue", "sort", "split", "squeeze", "stack",
    "std", "sum", "swapaxes", "take", "tensordot", "tile", "trace", "transpose", "tril", "unique",
    "unravel_index", "var", "vdot", "vsplit", "vstack", "where", "zeros_like",
]  # fmt: skip
"""These go to the function of the same name in `mxloom.numpy`. NumPy computes the others."""
_NUMPY_ARRAY_UFUNC_LIST = [
    "abs", "absolute", "add", "arccos", "arccosh", "arcsin", "arcsinh", "arctan", "arctan2",
    "arctanh", "bitwise_and", "bitwise_not", "bitwise_or", "bitwise_xor", "cbrt", "ceil",
    "copysign", "cos", "cosh", "degrees", "equal", "exp", "expm1", "fabs", "floor", "greater",
    "greater_equal", "hypot", "invert", "lcm", "less", "less_equal", "log", "log10", "log2",
    "logical_not", "matmul", "maximum", "minimum", "mod", "multiply", "negative", "not_equal",
    "power", "reciprocal", "remainder", "rint", "sign", "sin", "sinh", "sqrt", "square", "subtract",
    "tan", "tanh", "true_divide", "trunc",
]  # fmt: skip
_OWN = {*_NUMPY_ARRAY_FUNCTION_LIST, *_NUMPY_ARRAY_UFUNC_LIST, "divide", "log1p", "radians"}


def _own(path: str) -> Any:
    return operator.attrgetter(path)(import_module("mxloom.numpy")) if path in _OWN else None


def call_function(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    path = f"{function.__module__}.{function.__name__}".removeprefix("numpy.")
    own = _own(path)
    return own(*args, **kwargs) if own else fallback.computed(function, *args, **kwargs)


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Sequence[Any], kwargs: dict[str, Any]) -> Any:
    if method == "at":
        return NotImplemented  # It would write to a copy.
    if len(kwargs.get("out", ())) == 1:
        (kwargs["out"],) = kwargs["out"]
    out, own = kwargs.get("out"), method == "__call__" and _own(ufunc.__name__)
    if own and (out is None or isinstance(out, NDArray)):
        return own(*inputs, **kwargs)
    result = fallback.computed(getattr(ufunc, method), *inputs, **kwargs)
    return out if isinstance(out, np.ndarray) else result


def with_array_function_protocol(func: _Function) -> _Function:
    """Marks a function that needs NEP 18, which every supported NumPy has."""
    return func


def with_array_ufunc_protocol(func: _Function) -> _Function:
    """Marks a function that needs NEP 13, which every supported NumPy has."""
    return func
