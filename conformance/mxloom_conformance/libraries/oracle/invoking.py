"""Calls a function of a wrapped package, as a programmer who had read its signature would."""

from __future__ import annotations

import inspect
import keyword
import sys
from collections.abc import Callable, Mapping, Sequence
from inspect import Parameter
from typing import Any

from mxloom_generator.model import Param


def invoke(
    function: Callable[..., Any],
    params: Sequence[Param],
    values: Mapping[str, Any],
    by_name_only: bool = False,
) -> Any:
    try:
        signature = dict(inspect.signature(function).parameters)
    except (TypeError, ValueError):
        signature = {}
    rest: list[Any] = next((values[p.name] for p in params if p.variadic), [])
    named = dict(next((values[p.name] for p in params if p.keywords), {}))
    ordinary = {_name(p, signature): p for p in params if not p.variadic and not p.keywords}
    for name, param in ordinary.items():
        is_needed = name in signature and signature[name].default is Parameter.empty
        if values[param.name] is not None or param.default is not None or is_needed:
            named[name] = values[param.name]
    order = [] if by_name_only else _positions(signature, ordinary, params)
    while order and order[-1] not in named and not rest:
        order.pop()
    leading = [named.pop(n, signature[n].default if n in signature else None) for n in order]
    if inspect.isbuiltin(function) and len(ordinary) == len(params):
        for name, each in list(signature.items())[len(leading) :]:
            if name not in named or each.kind is Parameter.KEYWORD_ONLY:
                break
            leading.append(named.pop(name))
    return function(*leading, *rest, **named)


def _name(param: Param, signature: Mapping[str, Parameter]) -> str:
    is_escaped = keyword.iskeyword(param.name) and param.name not in signature
    # Some compiled functions compare names by their addresses.
    return sys.intern(param.runtime or param.name + "_" * is_escaped)


def _positions(
    signature: Mapping[str, Parameter], ordinary: Mapping[str, Param], params: Sequence[Param]
) -> list[str]:
    """The names of the parameters that are given by position."""
    kinds = {each.kind for each in signature.values()}
    is_vague = kinds <= {Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD}
    is_vague &= kinds != {Parameter.VAR_KEYWORD}
    chosen: list[str] = []
    passed: list[str] = []
    for param in params:
        name = next((name for name, each in ordinary.items() if each is param), "")
        passed += filter(None, [name])
        is_only = name in signature and signature[name].kind is Parameter.POSITIONAL_ONLY
        if param.variadic or param.by_position or is_only or (is_vague and param.required):
            chosen = list(passed)
    if not chosen or not set(chosen) <= set(signature):
        return chosen
    return list(signature)[: list(signature).index(chosen[-1]) + 1]
