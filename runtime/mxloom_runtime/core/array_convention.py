"""Whether parameters, batches and images are classic arrays, or those of NumPy mode."""

from __future__ import annotations

from mxloom_runtime.core import scope


def np_array(active: bool) -> scope.Scope:
    return scope.changed(numpy_arrays=scope.Switch(active))


def set_np_array(active: bool) -> bool:
    switch = scope.current().numpy_arrays
    was_on, switch.is_on = switch.is_on, active
    return was_on


def is_np_array() -> bool:
    return scope.current().numpy_arrays.is_on
