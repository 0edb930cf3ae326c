"""Coverage: a full run must exercise every rule and every member of the API."""

from __future__ import annotations

import functools
from collections.abc import Collection

from mxloom_conformance.protocol.session import Session
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.rules import load_rules
from mxloom_generator.loader import load_library
from mxloom_generator.model import Library
from mxloom_toolchain import layout

NEED_SEVERAL_RANKS = frozenset({"DIST-7", "DIST-8"})
"""Rules that need a multi-rank job, so only the mixed-language run covers them."""

_MEMBERS_NAMED = 60
_FEATURES = ("callbacks", "scopes", "collect", "subclasses")


@functools.cache
def library() -> Library:
    """What every language gets. A namespace for some alone is left to their own tests."""
    return load_library(layout.spec()).for_language(None)


def members(capabilities: Collection[str]) -> set[str]:
    """The keys that a driver with these capabilities serves."""
    return {
        function.key
        for function in library().all_functions()
        if not function.support
        and (function.typing is None or f"{function.typing}_members" in capabilities)
    }


def report_gaps(result: Result, session: Session, skipped_rules: Collection[str]) -> None:
    """Add a failure for uncovered rules and members, unless a missing capability explains them."""
    result.unreached = sorted(members(session.process.capabilities) - session.reached)
    unchecked = [rule for rule in load_rules() if not result.exercised[rule]]
    excused = NEED_SEVERAL_RANKS.union(skipped_rules)
    if unexplained := tuple(rule for rule in unchecked if rule not in excused):
        result.failures.append(Failure("coverage", unexplained, "nothing checked these rules"))
    if result.unreached and all(map(session.supports, _FEATURES)):
        cause = f"no check reached {', '.join(result.unreached[:_MEMBERS_NAMED])}"
        if more := result.unreached[_MEMBERS_NAMED:]:
            cause += f" and {len(more)} more, which --json lists"
        result.failures.append(Failure("coverage", (), cause))
