"""The list of scenarios."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from mxloom_conformance.checker import Checker

Script = Callable[[Checker], None]


@dataclass(frozen=True)
class Scenario:
    name: str
    rules: tuple[str, ...]
    run: Script


SCENARIOS: list[Scenario] = []


def scenario(*rules: str) -> Callable[[Script], Script]:
    """Register a fixed sequence of calls that checks these rules."""

    def register(script: Script) -> Script:
        SCENARIOS.append(Scenario(script.__name__.replace("_", " "), rules, script))
        return script

    return register
