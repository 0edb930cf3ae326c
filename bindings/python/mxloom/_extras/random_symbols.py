"""Samplers of `sym.random` that are other spellings."""

from __future__ import annotations

from typing import Any

from mxloom._api.sym_random_random_symbols import normal

__all__ = ["randn"]


def randn(*shape: int, **kwargs: Any) -> Any:
    """`normal`, with the lengths as separate arguments."""
    return normal(shape=shape, **kwargs)
