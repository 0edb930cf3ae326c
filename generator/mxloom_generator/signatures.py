"""How each language writes a call. The reference manual shows it, and `mxloom diff` compares it."""

from __future__ import annotations

import importlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from mxloom_generator import plugins
from mxloom_generator.model import Function, Library


@dataclass(frozen=True, kw_only=True)
class Signature:
    """Parameters are identified by their names in the spec."""

    name: str
    """What a program writes to reach it, after the receiver if there is one."""
    text: str
    positions: Sequence[str] = ()
    """The parameters that may be given by position, in order."""
    labels: Mapping[str, str]
    """Maps each parameter that may be passed by keyword to that keyword."""
    required: Collection[str] = ()
    aliases: Sequence[str] = ()
    """Other values of `name`."""
    exact: Collection[str] = ()
    """The parameters that need their exact type, with no implicit conversion."""


def signature(language: str, library: Library, function: Function) -> Signature | None:
    """None if the language's users are not offered the function."""
    target = _target(language)
    if function.support or function.typing not in (None, target.TYPING):
        return None
    if not library.offers(language, function.namespace):
        return None
    with plugins.applied_to(library):
        described: Signature | None = target.describe(library, function)
    return described


@cache
def _target(language: str) -> Any:
    return importlib.import_module(f"mxloom_generator.targets.{language}.signatures")


def required_names(function: Function) -> list[str]:
    return [param.name for param in function.params if param.required]


def up_to_variadic(function: Function) -> list[str]:
    """The positional parameters of a language that takes them in the spec's order."""
    names = []
    for param in function.params:
        if not param.keywords:
            names.append(param.name)
        if param.variadic:
            break
    return names
