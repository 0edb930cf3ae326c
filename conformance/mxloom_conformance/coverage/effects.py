"""Shows that a check depends on an argument: it must fail once that argument is dropped or changed.

Repeating every check for every parameter takes minutes, so `effects.txt` keeps what was shown.
"""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance.coverage import goals
from mxloom_conformance.coverage.reach import Reach

Argument = tuple[str, str]
"""A function's key, and the name of one of its parameters."""

RECORD = Path(__file__).with_name("effects.txt")


class Tampering(Reach):
    """Makes the calls as a binding would that loses one argument."""

    def __init__(self, argument: Argument) -> None:
        super().__init__()
        self._key, self._name = argument

    def arguments(self, key: str, args: Mapping[str, Any]) -> Mapping[str, Any]:
        super().arguments(key, args)
        if self._is_dry or key != self._key or self._name not in args:
            return args
        others = {name: value for name, value in args.items() if name != self._name}
        # Without a required one the call is refused, which says nothing about its value.
        is_required = goals.parameters_of(key)[self._name].required
        changed = _changed(args[self._name]) if is_required else None
        return others if changed is None else {**args, self._name: changed}

    def overriding(self, key: str, args: tuple[Any, ...]) -> tuple[Any, ...]:
        pairs = list(zip(goals.parameters_of(key), args, strict=False))
        self.passed.update((key, name) for name, _ in pairs)
        return tuple(
            _changed(value) if (key, name) == (self._key, self._name) else value
            for name, value in pairs
        )


def _changed(value: Any) -> Any:
    """Another value of its type, or None if there is no obvious one."""
    match value:
        case bool():
            return not value
        case int() | float():
            return value + 1
        case str() | Path():
            return f"{value}1"
        case np.ndarray():
            return (value + 1).astype(value.dtype)
        case [_, *_] if all(item is not None for item in map(_changed, value)):
            return list(map(_changed, value))
    return None


@functools.cache
def load_effects() -> Mapping[str, frozenset[Argument]]:
    """For each check, the arguments on which it was shown to depend."""
    lines = (line.partition("\t") for line in RECORD.read_text().splitlines())
    return {
        check: frozenset(
            (key, name)
            for key, names in re.findall(r"(\S+?)\((.*?)\)", calls)
            for name in names.split()
        )
        for check, _, calls in lines
    }


def save_effects(effects: Mapping[str, Collection[Argument]]) -> None:
    lines = []
    for check in sorted(check for check in effects if effects[check]):
        by_key = defaultdict(list)
        for key, name in sorted(effects[check]):
            by_key[key].append(name)
        calls = (f"{key}({' '.join(names)})" for key, names in by_key.items())
        lines.append(f"{check}\t{' '.join(calls)}\n")
    RECORD.write_text("".join(lines))
