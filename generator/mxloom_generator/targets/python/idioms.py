"""What a plug-in may change in the Python binding. Members are named by their keys."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mxloom_generator import plugins
from mxloom_generator.model import Function, Param


@dataclass(frozen=True, kw_only=True)
class Idioms:
    mixins: Mapping[str, str] = field(default_factory=dict)
    """A further base for each of these classes, as `module.Class` in `_support`."""
    hand_written_mixins: Mapping[str, str] = field(default_factory=dict)
    """The same, from the package's hand-written `_extras`."""
    replaced: Collection[str] = ()
    """Members that a mixin provides instead."""
    called_by_mixin: Collection[str] = ()
    """Call operators whose `__call__` a mixin provides."""
    extras: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What a namespace gains from `_support`, in place of a generated function of that name."""
    incoming: Mapping[str, str] = field(default_factory=dict)
    outgoing: Mapping[str, str] = field(default_factory=dict)
    """By type, the functions of `_support.adapters` for values from and to the runtime."""
    annotations: Mapping[str, str] = field(default_factory=dict)
    """For enums and callbacks."""
    hooks: Mapping[str, tuple[tuple[str, ...], str]] = field(default_factory=dict)
    """The attributes that override a method, and what calls them, where those are unusual."""
    private_state: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By class, attributes that are refused, since assigning them would have no effect."""
    after_construction: Mapping[str, str] = field(default_factory=dict)
    """By class, code that ends its constructor and those of its descendants."""
    errors_namespace: str = ""
    """Where all errors but the root are offered."""
    further_parameter: Callable[[Function], str | None] = lambda function: None
    argument: Callable[[Function, Param, str], str] = lambda function, param, code: code
    """Given the code that passes an argument, returns the code to use."""


_PLAIN = Idioms()


def current() -> Idioms:
    return plugins.idioms("python", _PLAIN)
