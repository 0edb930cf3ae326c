"""Variables that carry an initializer, which may be given by name."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.initializer.registry import InitializerLike, resolve


def var(name: str, init: InitializerLike | None, **settings: Any) -> Symbol:
    return building.var(name, initializer=None if init is None else resolve(init), **settings)
