"""Turns NumPy mode on and off."""

from __future__ import annotations

from mxloom._support.calls import call

__all__ = ["reset_np", "set_np"]


def set_np(shape: bool = True, array: bool = True) -> None:
    """Sets both of NumPy mode's switches. Outside any scope, that holds for the whole process."""
    if array and not shape:
        raise ValueError("NumPy mode's arrays need NumPy's shapes, so shape cannot be false")
    call("numpy.set_np_array", bool(array))
    call("set_np_shape", bool(shape))


def reset_np() -> None:
    """Turns NumPy mode off."""
    set_np(shape=False, array=False)
