"""Runs a user's rule on a driver, with Hypothesis."""

from __future__ import annotations

import traceback
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from mxloom_conformance.libraries.checks import UserRule
from mxloom_conformance.libraries.proxies import Api, Caller
from mxloom_conformance.libraries.samples import settings
from mxloom_conformance.libraries.workplace import Workplace
from mxloom_conformance.results import Failure


def try_rule(
    rule: UserRule, caller: Caller, place: Workplace, count: int, seed: int
) -> tuple[int, Failure | None]:
    """How often it held, and its simplest failure."""
    name, held, failures = rule.function.__name__, 0, []

    @hypothesis.seed(seed)
    @settings(count, hypothesis.Phase.shrink)
    @hypothesis.given(st.fixed_dictionaries(rule.strategies))
    def attempt(values: dict[str, Any]) -> None:
        nonlocal held
        place.reset()
        try:
            rule.function(Api(caller), **values)
        except HypothesisException:
            raise
        except Exception as error:
            calls = tuple(place.session.transcript.listing())
            failures.append(Failure(name, (name,), _cause(rule, error), calls))
            raise
        held += 1

    try:
        attempt()
    except Exception as error:
        return held, failures[-1] if failures else Failure(name, (name,), _cause(rule, error))
    return held, None


def _cause(rule: UserRule, error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == rule.function.__code__.co_filename]
    place = "".join(f"{frame.filename}:{frame.lineno}: {frame.line}\n" for frame in own[-1:])
    return f"{place}{type(error).__name__}: {error}".removesuffix(": ")
