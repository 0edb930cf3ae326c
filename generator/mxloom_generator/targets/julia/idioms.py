"""What a plug-in may change in the Julia binding. Members are named by their keys."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mxloom_generator import plugins

_USUAL_BASE_FUNCTIONS = frozenset(
    """append! close contains count delete! empty! filter first flush get haskey insert! isempty
    last length map match merge merge! open parse pop! position put! read replace reset reverse run
    seek size skip sort sort! split sum take! wait write""".split()  # noqa: SIM905
)


@dataclass(frozen=True, kw_only=True)
class Idioms:
    type_names: Mapping[str, str] = field(default_factory=dict)
    plain_type_names: Mapping[str, str] = field(default_factory=dict)
    """For the instances of a class that also has subclasses, and is therefore abstract."""
    module_names: Mapping[str, str] = field(default_factory=dict)
    """By namespace. The empty name is the package itself."""
    qualified_namespaces: Collection[str] = ()
    """Their types are not exported."""
    function_names: Mapping[str, str] = field(default_factory=dict)
    base_functions: Collection[str] = _USUAL_BASE_FUNCTIONS
    """Methods with these names extend Base."""
    changes_an_argument: Collection[str] = ()
    """These get a `!` because they mutate an argument other than the receiver."""
    optional_positionals: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Other optional parameters are keywords."""
    reworded: Callable[[str], str] = lambda text: text
    """Rewrites the spec's documentation, for example in column-major terms."""


_PLAIN = Idioms()


def current() -> Idioms:
    return plugins.idioms("julia", _PLAIN)
