"""`nd._internal` and `sym._internal`: every operator under its name in graphs."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from mxloom._support.calls import call, call_located
from mxloom._support.objects import Object


def _split(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """Returns the inputs, and moves the settings that were given by position into `kwargs`."""
    if settings := [each for each in args if not isinstance(each, Object)]:
        described = call("operator.operator_arguments", name)
        names = [key for key, type_ in described.items() if not type_.startswith("NDArray")]
        kwargs.update(zip(names, settings, strict=False))
    return [each for each in args if isinstance(each, Object)]


def on_arrays(operator: str, /, *args: Any, out: Any = None, **kwargs: Any) -> Any:
    return call("nd.apply_operator", operator, _split(operator, args, kwargs), kwargs, out)


def on_symbols(operator: str, /, *args: Any, **kwargs: Any) -> Any:
    return call_located("sym.operator_node", operator, _split(operator, args, kwargs), kwargs)


class Operators(ModuleType):
    def __init__(self, name: str, apply: Callable[..., Any]) -> None:
        super().__init__(name, "The operators that have no public function.")
        self._apply = apply
        sys.modules[name] = self

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in call("operator.operator_names"):
            raise AttributeError(f"mxloom has no operator '{name}'")
        function = vars(self)[name] = partial(self._apply, name)
        return function
