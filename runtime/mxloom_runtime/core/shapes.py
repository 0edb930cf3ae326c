"""Shapes, and what is known of them during inference."""

from __future__ import annotations

from mxloom_runtime.core.errors import MXNetError

Shape = tuple[int, ...]
Shapes = list[Shape | None]
"""None is an unknown shape, and 0 an unknown dimension."""


def unify(shapes: Shapes, position: int, shape: Shape | None) -> Shape | None:
    """Add what `shape` knows to `shapes[position]`, and return the result."""
    known = shapes[position]
    if shape is None or shape == known:
        return known
    if known is not None:
        pairs = list(zip(known, shape, strict=False))
        if len(known) != len(shape) or any(a and b and a != b for a, b in pairs):
            raise MXNetError("expected shape ", shape, ", but got ", known)
        shape = tuple(a or b for a, b in pairs)
    shapes[position] = shape
    return shape
