"""Sums of products."""

from __future__ import annotations

from typing import Any

from mxloom._extras.numpy.operators import Tensor, apply, lengths, written
from mxloom._api.nd_ndarray import NDArray
from mxloom._support.calls import call
from mxloom._extras.numpy.shapes import reshape
from mxloom._extras.numpy.ufunc_options import require_defaults

__all__ = ["dot", "einsum", "inner", "matmul", "outer", "polyval", "tensordot", "vdot"]


def _product(operator: str, a: Tensor, b: Tensor, out: Tensor) -> Tensor:
    if isinstance(a, NDArray) and isinstance(b, NDArray):
        return written(call("numpy.combine", operator, a, b), out)
    return apply(operator, a, b, out=out)


def dot(a: Tensor, b: Tensor, out: Tensor = None) -> Tensor:
    """Sums over the last axis of `a` and the second-last, or only, axis of `b`."""
    return _product("_np_dot", a, b, out)


def matmul(a: Tensor, b: Tensor, out: Tensor = None, **kwargs: Any) -> Tensor:
    """The matrix product, with broadcasting over all axes but the last two."""
    require_defaults("matmul", kwargs)
    return _product("_npi_matmul", a, b, out)


def tensordot(a: Tensor, b: Tensor, axes: Any = 2) -> Tensor:
    """Sums over a number of the last axes of `a` and first axes of `b`, or over listed pairs."""
    if not hasattr(axes, "__len__"):
        return apply("_npi_tensordot_int_axes", a, b, axes=axes)
    first, second = map(lengths, axes)
    if len(first) != len(second):
        raise ValueError(f"the axes {first} and {second} cannot be paired")
    return apply("_npi_tensordot", a, b, a_axes_summed=first, b_axes_summed=second)


def inner(a: Tensor, b: Tensor) -> Tensor:
    """Sums over the last axis of each."""
    return tensordot(a, b, (-1, -1))


def outer(a: Tensor, b: Tensor) -> Tensor:
    """The product of each pair of elements, as a matrix."""
    return tensordot(reshape(a, -1), reshape(b, -1), 0)


def vdot(a: Tensor, b: Tensor) -> Tensor:
    """The dot product of the flattened arrays."""
    return tensordot(reshape(a, -1), reshape(b, -1), 1)


def einsum(subscripts: str, *operands: Tensor, out: Tensor = None, optimize: Any = False) -> Tensor:
    """A sum of products in Einstein's notation. The order of a large one is always optimized."""
    return apply("_npi_einsum", *operands, subscripts=subscripts, out=out)


def polyval(p: Tensor, x: Tensor) -> Tensor:
    """The polynomial with the coefficients `p`, the highest first, at each `x`."""
    return apply("_npi_polyval", p, x)
