"""Passes the spec's arguments to a function of a wrapped package, as its signature requires."""

from __future__ import annotations

import inspect
import keyword
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter
from itertools import takewhile
from typing import Any

from mxloom_runtime.abi.types import REQUIRED, Param

_GATHERING = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


@dataclass(frozen=True)
class _Slot:
    param: Param
    name: str
    by_position: bool
    default: Any
    """The package's own: `Parameter.empty` if it has none, and None if that cannot be known."""

    def is_left_out(self, value: Any) -> bool:
        """None stands for the package's default, unless the spec gives another."""
        return value is None and self.param.default is None and self.default is not Parameter.empty


class Passing:
    def __init__(
        self, function: Callable[..., Any], params: Sequence[Param], is_record: bool = False
    ) -> None:
        declared = _parameters(function)
        names = [_python_name(param, declared) for param in params]
        positional = [
            not is_record and _is_positional(p, declared.get(n), declared)
            for p, n in zip(params, names, strict=True)
        ]
        last = max((at for at, is_so in enumerate(positional) if is_so), default=-1)
        self._slots = [
            _Slot(param, name, at <= last, declared[name].default if name in declared else None)
            for at, (param, name) in enumerate(zip(params, names, strict=True))
        ]
        # The spec may skip parameters that have defaults, but positions cannot.
        order = [name for name, each in declared.items() if each.kind < Parameter.KEYWORD_ONLY]
        # A compiled function may refuse names that its signature shows.
        is_compiled = inspect.isbuiltin(function) and not any(p.gathers for p in params)
        self._compiled_order = [
            n for n in order if declared[n].kind not in _GATHERING
        ] * is_compiled
        leading = [slot.name for slot in self._slots if slot.by_position]
        self._skipped: list[tuple[int, Any]] = []
        if leading and set(leading) <= set(order):
            before = enumerate(order[: order.index(leading[-1])])
            self._skipped = [(at, declared[n].default) for at, n in before if n not in leading]

    def arrange(self, values: Sequence[Any]) -> tuple[list[Any], dict[str, Any]]:
        leading: list[Any] = []
        rest: list[Any] = []
        named: dict[str, Any] = {}
        needed = 0
        for slot, value in zip(self._slots, values, strict=True):
            if slot.param.gathers == "*":
                rest = value
            elif slot.param.gathers == "**":
                named = {**value, **named}
            elif slot.by_position:
                leading.append(slot.default if slot.is_left_out(value) else value)
                needed = needed if slot.is_left_out(value) else len(leading)
            elif not slot.is_left_out(value):
                named[slot.name] = value
        for at, default in self._skipped:
            leading.insert(at, default)
            needed += at < needed
        positional = [*leading, *rest] if rest else leading[:needed]
        for name in takewhile(named.__contains__, self._compiled_order[len(positional) :]):
            positional.append(named.pop(name))
        return positional, named


def _parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """Empty for a compiled function that does not describe itself."""
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return {}
    return {each.name: each for each in found}


def _python_name(param: Param, declared: dict[str, Parameter]) -> str:
    if param.runtime or param.name in declared:
        return param.runtime or param.name
    return param.name + "_" * keyword.iskeyword(param.name)


def _is_positional(param: Param, own: Parameter | None, declared: dict[str, Parameter]) -> bool:
    if param.by_position or param.gathers:
        return param.gathers != "**"
    if own:
        return own.kind is Parameter.POSITIONAL_ONLY
    # Many compiled functions take no names at all.
    says_nothing = all(each.kind in _GATHERING for each in declared.values())
    takes_positions = not declared or any(each.kind is _GATHERING[0] for each in declared.values())
    return says_nothing and takes_positions and param.default is REQUIRED
