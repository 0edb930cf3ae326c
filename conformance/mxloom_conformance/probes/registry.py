"""The list of probes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from mxloom_conformance.coverage import goals
from mxloom_conformance.probes.notes import Notes

Args = dict[str, Any]
Observe = Callable[[Notes], None]
ObserveCall = Callable[[Notes, str, Args], None]


@dataclass(frozen=True)
class Probe:
    name: str
    rule: str
    family: str
    observe: Observe
    own: bool
    """Whether it is recorded from mxloom, because it is random or MXNet cannot run it."""


class Own(Args):
    """A group of arguments whose results MXNet cannot give."""


@dataclass(frozen=True)
class Made:
    """An argument that is made anew for each probe, such as an object or a file."""

    make: Callable[[Notes], object]


PROBES: dict[str, Probe] = {}


def probe(rule: str, *, own: bool = False) -> Callable[[Observe], Observe]:
    def register(observe: Observe) -> Observe:
        _add(Probe(observe.__name__.replace("_", " "), rule, _family(observe), observe, own))
        return observe

    return register


def vary(
    rule: str, keys: str | Iterable[str], observe: ObserveCall, base: Args, /, **groups: Args
) -> None:
    """Probe each function with `base` alone, and with each group on top of it.

    A function gets those arguments that it declares. A group that adds none of them is left out.
    """
    for key in [keys] if isinstance(keys, str) else keys:
        declared = goals.parameters_of(key)
        for label, group in {"": {}, **groups}.items():
            if group and declared.keys().isdisjoint(group):
                continue
            args = {name: value for name, value in {**base, **group}.items() if name in declared}
            own = isinstance(base, Own) or isinstance(group, Own)
            run = functools.partial(_observe_call, observe, key, args)
            name = f"{key} with {label.replace('_', ' ')}" if label else key
            _add(Probe(name, rule, _family(observe), run, own))


def new(key: str, /, **args: object) -> Made:
    """The object that a call gives."""
    return Made(lambda notes: notes.make(key, **_resolved(notes, args)))


def array(values: Any, dtype: str = "float32") -> Made:
    return Made(lambda notes: notes.api.array(values, dtype=dtype))


def constructors(names: str) -> list[str]:
    return [f"{name}.new" for name in names.split()]


def _observe_call(observe: ObserveCall, key: str, args: Args, notes: Notes) -> None:
    if typing := goals.functions()[key].typing:
        notes.session.require(f"{typing}_members")
    observe(notes, key, _resolved(notes, args))


def _resolved(notes: Notes, value: Any) -> Any:
    match value:
        case Made(make):
            return make(notes)
        case list():
            return [_resolved(notes, item) for item in value]
        case Mapping():
            return {key: _resolved(notes, item) for key, item in value.items()}
    return value


def _family(function: Callable[..., None]) -> str:
    return getattr(function, "func", function).__module__.rpartition(".")[2]


def _add(new_probe: Probe) -> None:
    if PROBES.setdefault(new_probe.name, new_probe) is not new_probe:
        raise ValueError(f"there are two probes named '{new_probe.name}'")
