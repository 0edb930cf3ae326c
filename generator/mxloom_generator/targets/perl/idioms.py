"""What a plug-in may change in the Perl binding. Members are named by their keys."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mxloom_generator import plugins


@dataclass(frozen=True, kw_only=True)
class Idioms:
    importable: Mapping[str, str] = field(default_factory=dict)
    """The packages of the namespaces that programs import by name, with their classes below."""
    brings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Importing the first namespace also shows every package the shorthands of the others."""
    mixins: Mapping[str, str] = field(default_factory=dict)
    """The package under `Idioms` that each of these classes mixes in."""
    replaced: Collection[str] = ()
    """Members that a mixin defines, around the spec's."""
    called_as: Mapping[str, str] = field(default_factory=dict)
    """The method that calling the object runs, in place of this call operator."""
    overridden_as: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further methods by which a subclass may override these."""
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    named_only: Collection[str] = ()
    """Members to which arguments by position mean something else."""
    takes_lengths: Collection[str] = ()
    """Members whose first parameter, a shape, may be written as several arguments."""
    forms: Mapping[str, str] = field(default_factory=dict)
    """The name of the form in which each of these gives its result, instead of the spec's type."""
    form_descriptions: Mapping[str, str] = field(default_factory=dict)
    """As POD, by the form's name."""


_PLAIN = Idioms()


def current() -> Idioms:
    return plugins.idioms("perl", _PLAIN)
