"""What a plug-in may change in the Haskell binding. Members are named by their keys."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from mxloom_generator import plugins
from mxloom_generator.model import Library
from mxloom_generator.rendering import OutputFile, Templates


@dataclass(frozen=True, kw_only=True)
class Idioms:
    module_names: Mapping[str, str] = field(default_factory=dict)
    """Modules that are not spelled as their namespace in Pascal case."""
    positional: Collection[str] = ()
    """Functions whose optional parameters are plain arguments."""
    lengthy: Collection[str] = ()
    """Functions that an asynchronous exception can stop, which costs a thread for each call."""
    extras: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """Functions that a class's module gains, by the module under `Idioms` that has them."""
    top_level: Sequence[str] = ()
    """Modules under `Idioms` that the package's own module offers."""
    public: Sequence[str] = ()
    """Support modules that programs may import, without the package's name."""
    further_files: Callable[[Library, Templates], Iterable[OutputFile]] = lambda library, _: ()
    """Modules that are generated from the spec, for the binding or for its driver."""
    driver_forms: Sequence[str] = ()
    """Modules under `Driver.Forms` whose `forms` repeat calls in other ways."""


_PLAIN = Idioms()


def current() -> Idioms:
    return plugins.idioms("haskell", _PLAIN)
