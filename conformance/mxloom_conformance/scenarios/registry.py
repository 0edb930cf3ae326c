"""The list of scenarios."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from mxloom_conformance.checker import Checker

Script = Callable[[Checker], None]
Example = Callable[[Checker], object]


@dataclass(frozen=True)
class Scenario:
    name: str
    rules: tuple[str, ...]
    run: Script
    shows_difference: bool = False


SCENARIOS: list[Scenario] = []


def scenario(*rules: str) -> Callable[[Script], Script]:
    """Register a fixed sequence of calls that checks these rules."""

    def register(script: Script) -> Script:
        SCENARIOS.append(Scenario(script.__name__.replace("_", " "), rules, script))
        return script

    return register


def difference(
    rule: str, *, mxloom: object, mxnet: object, in_front_end: bool = False
) -> Callable[[Example], Example]:
    """Register an example of a deliberate difference, with what it gives on each side."""

    def register(example: Example) -> Example:
        name = example.__name__.replace("_", " ")

        def script(check: Checker) -> None:
            if check.trace.fixes(rule, in_front_end=in_front_end):
                check.matches(name, example(check), mxloom)
            else:
                check.matches(f"{name}, where MXNet is known to differ", example(check), mxnet)

        SCENARIOS.append(Scenario(name, (rule,), script, shows_difference=True))
        return example

    return register
