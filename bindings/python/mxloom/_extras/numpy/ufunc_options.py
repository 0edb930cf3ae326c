"""The keyword arguments of NumPy's ufuncs, of which only the defaults are supported."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

__all__ = ["np_ufunc_legal_option", "wrap_np_binary_func", "wrap_np_unary_func"]

_DEFAULTS = {"where": True, "casting": "same_kind", "order": "K", "dtype": None, "subok": True}
_CASTINGS = ("no", "equiv", "safe", "same_kind", "unsafe")


def np_ufunc_legal_option(key: str, value: Any) -> bool:
    """Whether NumPy's own ufuncs take this keyword argument."""
    if key == "dtype":
        try:
            return np.dtype(value).kind in "biuf"
        except TypeError:
            return False
    legal = {"where": True, "casting": value in _CASTINGS, "order": isinstance(value, str)}
    return {**legal, "subok": isinstance(value, bool)}.get(key, False)


def require_defaults(name: str, options: Mapping[str, Any]) -> None:
    for key, value in options.items():
        if key in _DEFAULTS and (value is _DEFAULTS[key] or str(value) == _DEFAULTS[key]):
            continue
        if key == "where" or np_ufunc_legal_option(key, value):
            raise NotImplementedError(f"{name} does not support {key}={value!r:.60}")
        raise TypeError(f"{name} does not understand {key}={value!r:.60}")


def wrap_np_unary_func(func: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a function with an `out` the other keyword arguments of a ufunc."""

    @functools.wraps(func)
    def checked(*operands: Any, **options: Any) -> Any:
        out = {"out": options.pop("out")} if "out" in options else {}
        require_defaults(func.__name__, options)
        return func(*operands, **out)

    return checked


wrap_np_binary_func = wrap_np_unary_func
