"""Shapes, and what is known of them during inference."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TypeGuard

from mxloom_runtime.core.errors import MXNetError

UNKNOWN = -1
"""A length that has not been inferred. 0 is a real length."""

Shape = tuple[int, ...]
"""() is the shape of a scalar, so test for an unknown shape with `is None`."""
Shapes = list[Shape | None]
"""None is a shape of unknown rank."""


def is_complete(shape: Shape | None) -> TypeGuard[Shape]:
    return shape is not None and UNKNOWN not in shape


def is_degenerate(shape: Shape) -> bool:
    """Whether it has no axes or no elements."""
    return not shape or 0 in shape


def conflict(first: int, second: int) -> bool:
    """Whether two lengths are known to differ."""
    return first != second and UNKNOWN not in (first, second)


def product(sizes: Iterable[int]) -> int:
    """The lengths may be unknown."""
    factors = tuple(sizes)
    return UNKNOWN if UNKNOWN in factors else math.prod(factors)


def is_indivisible(size: int, parts: int) -> bool:
    """Whether a length is known not to be a multiple of `parts`."""
    return size != UNKNOWN and size % parts != 0


def quotient(size: int, parts: int) -> int:
    return UNKNOWN if size == UNKNOWN else size // parts


def unify(shapes: Shapes, position: int, shape: Shape | None) -> Shape | None:
    """Add what `shape` knows to `shapes[position]`, and return the result."""
    known = shapes[position]
    if shape is None or shape == known:
        return known
    if known is not None:
        if len(known) != len(shape) or any(map(conflict, known, shape)):
            raise MXNetError("Shape inconsistent: expected shape ", shape, ", but got ", known)
        shape = tuple(map(max, known, shape))
    shapes[position] = shape
    return shape
