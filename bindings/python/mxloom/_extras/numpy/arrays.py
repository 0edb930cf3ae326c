"""The functions that need an array's elements or its shape, and so take no symbols."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom._api.context import Context
from mxloom._extras.numpy import creation, shapes
from mxloom._extras.numpy.operators import Size, Tensor, apply, array, as_tensor

__all__ = [
    "array", "broadcast_arrays", "empty", "genfromtxt", "meshgrid", "nonzero", "set_printoptions",
    "shape",
]  # fmt: skip


def empty(shape: Size, dtype: Any = None, order: str = "C", ctx: Context | None = None) -> Tensor:
    """An array whose elements are yet to be written."""
    return creation.zeros(shape, dtype, order, ctx)


def shape(a: Tensor) -> tuple[int, ...]:
    """The length of each axis."""
    return as_tensor(a).shape


def nonzero(a: Tensor) -> tuple[Tensor, ...]:
    """For each axis, the positions of the elements that are not zero."""
    return tuple(apply("_npx_nonzero", a).T)


def broadcast_arrays(*args: Tensor) -> list[Tensor]:
    """The arrays, all broadcast to one shape."""
    common = np.broadcast_shapes(*map(shape, args))
    return [a if shape(a) == common else creation.broadcast_to(a, common) for a in args]


def meshgrid(*xi: Tensor, indexing: str = "xy", sparse: bool = False, copy: bool = True) -> Any:
    """For each vector, its coordinates on the grid that the vectors span."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    axes = list(range(len(xi)))
    axes[:2] = axes[:2][:: -1 if indexing == "xy" else 1]
    grids = [
        shapes.reshape(x, [-1 if each == axis else 1 for each in range(len(xi))])
        for x, axis in zip(xi, axes, strict=True)
    ]
    grids = list(map(shapes.copy, grids)) if copy else grids
    return grids if sparse else broadcast_arrays(*grids)


def genfromtxt(*args: Any, ctx: Context | None = None, **kwargs: Any) -> Tensor:
    """Reads a text file with NumPy's function of this name."""
    return array(np.genfromtxt(*args, **kwargs), ctx=ctx)


def set_printoptions(
    precision: int | None = None, threshold: int | None = None, **kwarg: Any
) -> None:
    """Sets NumPy's options, by which arrays are printed."""
    np.set_printoptions(precision, threshold, **kwarg)
