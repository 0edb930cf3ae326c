"""Offers the classic operators' functions under NumPy mode's names."""

from __future__ import annotations

import functools
from collections.abc import Callable
from importlib import import_module
from typing import Any

from mxloom._api.sym_symbol import Symbol
from mxloom._extras.numpy.operators import Tensor


@functools.cache
def _function(namespace: str, path: str) -> Callable[..., Tensor]:
    module, _, name = f"mxloom.{namespace}.{path}".rpartition(".")
    return getattr(import_module(module), name)


def either(path: str) -> Callable[..., Tensor]:
    """The function at this path of `nd` or of `sym`, as its arguments ask.

    The runtime gives its results the class of its first input.
    """

    def function(*args: Any, **kwargs: Any) -> Tensor:
        has_symbols = any(isinstance(each, Symbol) for each in (*args, *kwargs.values()))
        return _function("sym" if has_symbols else "nd", path)(*args, **kwargs)

    function.__name__ = function.__qualname__ = path.rpartition(".")[2]
    function.__doc__ = f"`nd.{path}` for arrays, and `sym.{path}` for symbols."
    return function
