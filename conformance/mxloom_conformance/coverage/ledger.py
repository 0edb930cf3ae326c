"""Adds up what the checks of a run have reached."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import TYPE_CHECKING

from mxloom_conformance.coverage import goals
from mxloom_conformance.coverage.effects import Argument, Tampering
from mxloom_conformance.coverage.reach import Reach

if TYPE_CHECKING:
    from mxloom_conformance.scenarios import Scenario


class Ledger:
    def __init__(self, known: Mapping[str, Collection[Argument]]) -> None:
        """`known` has the arguments on which each check was shown to depend before."""
        self._known = known
        self.reached: set[str] = set()
        self.effects: dict[str, set[Argument]] = defaultdict(set)
        """For each check, the arguments that it passed and is known to depend on."""
        self._passed_by: dict[Argument, list[tuple[int, Scenario]]] = defaultdict(list)

    def add(self, scenario: Scenario, reach: Reach, calls: int) -> None:
        """Count a check that has passed."""
        self.reached |= reach.goals
        for argument in reach.passed.intersection(self._known.get(scenario.name, ())):
            self._establish(scenario, argument)
        for argument in reach.passed:
            self._passed_by[argument].append((calls, scenario))

    def unproven(self) -> Iterator[Argument]:
        """The arguments that were passed, but that no check is known to depend on."""
        for key, name in sorted(self._passed_by):
            if name in goals.parameters_of(key) and goals.parameter(key, name) not in self.reached:
                yield key, name

    def prove(
        self, argument: Argument, fails: Callable[[Scenario, Tampering], bool], most_checks: int
    ) -> None:
        """Repeat the checks that passed it, without it, until one of them fails.

        Those that are named after its function come first, and then the shortest.
        """
        function = goals.functions().get(key := argument[0])
        name = function.operator.name if function and function.operator else key
        ranked = sorted(self._passed_by[argument], key=lambda p: (name not in p[1].name, p[0]))
        for _, scenario in ranked[:most_checks]:
            if fails(scenario, Tampering(argument)):
                self._establish(scenario, argument)
                return

    def _establish(self, scenario: Scenario, argument: Argument) -> None:
        self.effects[scenario.name].add(argument)
        self.reached.add(goals.parameter(*argument))
