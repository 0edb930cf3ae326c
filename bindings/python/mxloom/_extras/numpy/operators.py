"""Applies an operator to arrays, or builds its node on symbols."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, ParamSpec, TypeAlias

import numpy as np

from mxloom._api.context import Context
from mxloom._api.nd_ndarray import NDArray
from mxloom._api.sym_symbol import Symbol
from mxloom._support.calls import call, call_located

Tensor: TypeAlias = Any
"""An array or a symbol of NumPy mode. As an argument, also what `array` can convert."""
Axes: TypeAlias = int | Iterable[int] | None
Size: TypeAlias = int | Iterable[int]
P = ParamSpec("P")

# NumPy takes several microseconds to give a dtype's name.
_NAMES = {np.dtype(name): name for name in ("float32", "float64", "int32", "int64", "bool")}
_for_graph = ContextVar("mxloom.numpy.for_graph", default=False)


def is_tensor(value: Any) -> bool:
    return isinstance(value, NDArray | Symbol)


def is_number(value: Any) -> bool:
    return type(value) is float or isinstance(value, numbers.Real | np.bool_)


def dtype_name(dtype: Any, default: str | None = None) -> Any:
    return default if dtype is None else _NAMES.get(known := np.dtype(dtype)) or known.name


def lengths(size: Any) -> Any:
    """A shape, a list of axes or one number as a tuple. None stays."""
    if size is None or (type(size) is tuple and all(type(each) is int for each in size)):
        return size
    size = size.asnumpy().tolist() if isinstance(size, NDArray) else size
    return tuple(map(_plain, size)) if np.iterable(size) else (size,)


def _plain(length: Any) -> Any:
    return length.asnumpy().item() if isinstance(length, NDArray) else length


def require_c_order(order: str | None) -> None:
    if order != "C":
        raise NotImplementedError(f"only the order 'C' is supported, not {order!r}")


def array(object: Any, dtype: Any = None, ctx: Context | None = None) -> Tensor:
    """Copies data into a new array. The dtype is that of a source array, and else float32."""
    if isinstance(object, Symbol):
        raise TypeError("a symbol has no elements to make an array of")
    if not isinstance(object, NDArray | np.ndarray):
        object = np.array(object, np.float32 if dtype is None else dtype)
    name = dtype_name(object.dtype if dtype is None else dtype)
    if dtype is None and name in ("int16", "uint16", "uint32", "uint64"):
        name = "int32" if name.endswith("16") else "int64"
    return call("numpy.copy_of", object, ctx, name)


def as_tensor(value: Any, beside: Any = None) -> Tensor:
    if is_tensor(value):
        return value
    return array(value, ctx=beside.ctx if isinstance(beside, NDArray) else None)


def outputs(operator: str, *inputs: Any, ctx: Context | None = None, **settings: Any) -> list[Any]:
    """`ctx` is where an operator without inputs makes its result."""
    if any(isinstance(each, Symbol) for each in inputs) or (not inputs and _for_graph.get()):
        return call_located("numpy.build", operator, inputs, settings)
    first = next(filter(is_tensor, inputs), None)
    result = call("numpy.compute", operator, [as_tensor(x, first) for x in inputs], settings, ctx)
    return result if isinstance(result, list) else [result]


def apply(operator: str, *inputs: Any, out: Tensor = None, **settings: Any) -> Tensor:
    if isinstance(out, NDArray) and "ctx" in settings:
        settings["ctx"] = out.ctx
    return written(outputs(operator, *inputs, **settings)[0], out)


def written(result: Tensor, out: Tensor) -> Tensor:
    """Copies the result to `out`, if there is one. A graph has nothing to write to."""
    out = out[0] if isinstance(out, tuple) else out
    if out is None or isinstance(result, Symbol):
        return result
    if not isinstance(out, NDArray):
        raise TypeError(f"out must be an array of mxloom, not a {type(out).__name__}")
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise TypeError(f"a result of {result.dtype} does not fit in an array of {out.dtype}")
    return call("NDArray.copyto", result, out)


def for_graphs(function: Callable[P, Tensor]) -> Callable[P, Tensor]:
    """The function as `sym` offers it: even without a symbol to start from, it builds a node."""

    @functools.wraps(function)
    def building(*args: P.args, **kwargs: P.kwargs) -> Tensor:
        token = _for_graph.set(True)
        try:
            return function(*args, **kwargs)
        finally:
            _for_graph.reset(token)

    return building
