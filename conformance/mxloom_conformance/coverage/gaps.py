"""Fails a run for what it left out, and for a waiver that is no longer needed."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from mxloom_conformance.coverage import waivers
from mxloom_conformance.coverage.goals import goals
from mxloom_conformance.protocol.process import DriverProcess
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.rules import load_rules

NEED_SEVERAL_RANKS = frozenset({"DIST-7", "DIST-8"})
"""Rules that need a multi-rank job, so only the mixed-language run covers them."""
FEATURES = frozenset({"callbacks", "scopes", "collect", "subclasses"})
"""A driver that lacks one of these cannot reach everything."""

_GOALS_NAMED = 60
_COMPLAINTS = {"parameters": "no check depends on the parameters"}


def report_gaps(
    result: Result,
    reached: Collection[str],
    driver: DriverProcess,
    skipped_rules: Collection[str],
) -> None:
    """Add a failure for each kind of gap, unless a missing capability explains it."""
    unchecked = [rule for rule in load_rules() if not result.exercised[rule]]
    excused = NEED_SEVERAL_RANKS.union(skipped_rules)
    if unexplained := tuple(rule for rule in unchecked if rule not in excused):
        result.failures.append(Failure("coverage", unexplained, "nothing checked these rules"))
    causes = list(_stale_waivers(reached, driver.capabilities))
    for kind, names in goals(driver.capabilities, driver.forms).items():
        missed = names.difference(reached)
        result.reached[kind] = len(names) - len(missed), len(names)
        result.waived |= waivers.waived_among(missed, driver.capabilities)
        unreached = sorted(missed - result.waived.keys())
        result.unreached += unreached
        if unreached and driver.capabilities >= FEATURES:
            causes.append(
                f"{_COMPLAINTS.get(kind, f'no check reached the {kind}')} {_few(unreached)}"
            )
    result.failures += [Failure("coverage", (), cause) for cause in causes]


def _stale_waivers(reached: Collection[str], capabilities: Collection[str]) -> Iterator[str]:
    everything = set[str]().union(*goals({"static_members", "dynamic_members"}).values())
    for waiver in waivers.waivers_for(capabilities):
        stale = f"the waiver of {waiver.pattern} in {waivers.FILE.name} is stale"
        if not (names := waiver.among(everything)):
            yield f"{stale}: the spec has no such thing"
        elif needless := sorted(name for name in names if name in reached):
            yield f"{stale}: a check reaches {_few(needless)}"


def _few(names: list[str]) -> str:
    more = len(names) - _GOALS_NAMED
    return ", ".join(names[:_GOALS_NAMED]) + f" and {more} more, which --json lists" * (more > 0)
