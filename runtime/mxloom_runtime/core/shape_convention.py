"""Converts the shapes that callers and files give or get. Inside, shapes are as in `shapes`.

| Meaning        | Inside    | NumPy convention | Classic convention |
|----------------|-----------|------------------|--------------------|
| unknown length | `UNKNOWN` | -1               | 0, or -1           |
| unknown rank   | None      | None             | ()                 |
"""

from __future__ import annotations

from contextlib import AbstractContextManager, nullcontext

from mxloom_runtime.core import scope
from mxloom_runtime.core.shapes import UNKNOWN, Shape


def np_shape(active: bool) -> scope.Scope:
    return scope.changed(numpy_shapes=scope.Switch(active))


def set_np_shape(active: bool) -> bool:
    switch = scope.current().numpy_shapes
    was_on, switch.is_on = switch.is_on, active
    return was_on


def is_np_shape() -> bool:
    return scope.current().numpy_shapes.is_on


def under_np_shape() -> AbstractContextManager[None]:
    """For the functions of NumPy mode, whose shapes are NumPy's whatever the caller's are."""
    return nullcontext() if is_np_shape() else scope.entered(np_shape(True))


def from_classic(shape: Shape | None) -> Shape | None:
    return tuple(size if size > 0 else UNKNOWN for size in shape) if shape else None


def to_classic(shape: Shape | None) -> Shape:
    return tuple(max(size, 0) for size in shape or ())


def from_caller(shape: Shape | None) -> Shape | None:
    if shape is None or not is_np_shape():
        return from_classic(shape)
    return tuple(max(size, UNKNOWN) for size in shape)


def to_caller(shape: Shape | None) -> Shape:
    """An unknown rank is () in either convention, since lists of shapes cannot hold None."""
    return (shape or ()) if is_np_shape() else to_classic(shape)


def of_result(shape: Shape) -> Shape:
    """The shape of a new or selected array. Classically one without axes has one element."""
    return shape if shape or is_np_shape() else (1,)
