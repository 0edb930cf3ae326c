"""What a plug-in may change in the C# binding. Members are named by their keys."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from mxloom_generator import plugins


@dataclass(frozen=True, kw_only=True)
class Idioms:
    type_names: Mapping[str, str] = field(default_factory=dict)
    holders: Mapping[str, str] = field(default_factory=dict)
    """By namespace, the static class that has its functions."""
    verbatim: Collection[str] = ()
    """Words in the docs' code spans that are not the names of parameters."""


_PLAIN = Idioms()


def current() -> Idioms:
    return plugins.idioms("csharp", _PLAIN)
