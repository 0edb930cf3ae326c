"""Finds the function of an operator of NumPy mode."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

__all__ = ["_get_builtin_op"]

_MODULES = {"_np_": "mxloom.numpy", "_npx_": "mxloom.numpy_extension"}


def _get_builtin_op(op_name: str) -> Callable[..., Any] | None:
    """The function for a name such as `_np_sum`. Other operators have none."""
    for prefix, module in _MODULES.items():
        if op_name.startswith(prefix):
            return getattr(import_module(module), op_name.removeprefix(prefix), None)
    return None
