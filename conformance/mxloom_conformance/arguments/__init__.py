"""Checks that every argument of every function and override arrives as the spec says."""

from collections.abc import Iterator

from mxloom_conformance.arguments.dry_runs import dry_run_scenarios
from mxloom_conformance.arguments.overrides import override_scenarios
from mxloom_conformance.scenarios import Scenario


def argument_scenarios() -> Iterator[Scenario]:
    yield from dry_run_scenarios()
    yield from override_scenarios()
