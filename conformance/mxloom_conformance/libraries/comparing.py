"""Compares what a binding did with what the library does."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from mxloom_conformance.libraries import rules
from mxloom_conformance.libraries.sequences import Observation, Run, Step, leaves, mapped
from mxloom_conformance.protocol.transcript import show

FILES = ("the files", "")
"""Stands for a sequence's files among the members whose results vary."""

_ROUNDING_ERRORS = 1000
_LONGEST_SHOWN = 600


@dataclass(frozen=True)
class Mismatch:
    rule: str
    key: str
    at: int
    """The step's position."""
    cause: str
    expected: str | None = None
    actual: str | None = None
    stderr: str = ""

    def member(self, steps: Sequence[Step]) -> tuple[str, str]:
        """As it would be listed among those whose results vary."""
        return FILES if self.rule == rules.FILES else (self.key, steps[self.at].subject)


def same(expected: Any, actual: Any, tolerance: float = 0) -> bool:
    """A driver may give an integer for a float, 0 or 1 for a boolean, and a scalar as a vector."""
    match expected:
        case np.ndarray():
            return _same_array(expected, actual, tolerance)
        case list() | tuple():
            return (
                isinstance(actual, list | tuple)
                and len(expected) == len(actual)
                and all(same(e, a, tolerance) for e, a in zip(expected, actual, strict=True))
            )
        case dict():
            return (
                isinstance(actual, dict)
                and expected.keys() == actual.keys()
                and all(same(item, actual[key], tolerance) for key, item in expected.items())
            )
        case datetime() if isinstance(actual, datetime) and expected.microsecond % 1000:
            # Julia's times, and Perl's far from 1970, are no finer.
            return abs(expected - actual) < timedelta(milliseconds=1)
        case bool():
            return isinstance(actual, int) and actual == expected
        case float() if type(actual) in (int, float):
            both_nan = math.isnan(expected) and math.isnan(actual)
            return both_nan or math.isclose(expected, actual, rel_tol=tolerance, abs_tol=tolerance)
    return type(expected) is type(actual) and bool(expected == actual)


def _same_array(expected: Any, actual: Any, tolerance: float) -> bool:
    if not isinstance(actual, np.ndarray) or expected.dtype != actual.dtype:
        return False
    if actual.shape not in (expected.shape, expected.shape or (1,)):
        return False
    if expected.dtype.kind != "f":
        return bool(np.all(expected == actual))
    # A library's vector code may round differently at another address.
    largest = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    error = max(tolerance, min(_ROUNDING_ERRORS * float(np.finfo(expected.dtype).eps), 1e-4))
    with np.errstate(all="ignore"):
        return bool(np.allclose(actual, expected, 0, error * largest, equal_nan=True))


def described(observation: Observation) -> str:
    match observation.type:
        case "result":
            return shown(observation.value)
        case "error":
            kind = observation.kind + (
                f" with {shown(observation.value)}" if observation.value else ""
            )
            return f"an error of kind {kind}: {observation.message}".removesuffix(": ")
        case "thrown":
            return "the callback's exception"
    return f"{observation.type}: {observation.message}"


def shown(value: Any) -> str:
    text = show(value)
    if isinstance(value, np.ndarray):
        text = f"{value.dtype}{list(value.shape)} {value.tolist()}"
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def first_mismatch(
    steps: Sequence[Step],
    expected: Run,
    actual: Run,
    varying: Container[tuple[str, str]] = (),
    tally: Counter[str] | None = None,
) -> Mismatch | None:
    """`varying` has the members, with their receivers' classes, whose results are not compared."""
    tally = Counter() if tally is None else tally
    has_arrays = any(isinstance(v, np.ndarray) for s in steps for v in leaves(dict(s.args)))
    tolerance = _ROUNDING_ERRORS * math.ulp(1) * has_arrays
    pairs = zip(steps, expected.observations, actual.observations, strict=False)
    for at, (step, wanted, got) in enumerate(pairs):
        rule, cause = _verdict(step, wanted, got, tolerance)
        if (step.key, step.subject) in varying and rule != rules.SURVIVES:
            if cause and (wanted.type, wanted.objects()) != (got.type, got.objects()):
                return None
        elif cause == _OTHER_CALLBACKS:
            return Mismatch(
                rule, step.key, at, cause, *map(shown, (wanted.callbacks, got.callbacks))
            )
        elif cause:
            values = described(wanted), described(got)
            return Mismatch(rule, step.key, at, cause, *values, got.stderr)
        else:
            tally.update((rule, rules.SURVIVES))
    if FILES not in varying and len(steps) == len(expected.observations) == len(
        actual.observations
    ):
        if expected.files != actual.files:
            cause = "the files in the working folder differ"
            digests = (shown(dict(each.files)) for each in (expected, actual))
            return Mismatch(rules.FILES, FILES[0], len(steps) - 1, cause, *digests)
        tally[rules.FILES] += bool(expected.files)
    return None


_OTHER_CALLBACKS = "the callbacks got other arguments"


def _with_text_for_bytes(seen: Observation) -> Observation:
    def as_text(leaf: Any) -> Any:
        return leaf.decode("latin-1") if isinstance(leaf, bytes) else leaf

    return replace(
        seen, value=mapped(seen.value, as_text), callbacks=mapped(seen.callbacks, as_text)
    )


def _verdict(
    step: Step, wanted: Observation, got: Observation, tolerance: float
) -> tuple[str, str | None]:
    """The rule that applies to a step, and how it was broken, if it was."""
    if got.type == "lost":
        return rules.SURVIVES, "the driver was lost"
    if not got.has_bytes:
        wanted, got = map(_with_text_for_bytes, (wanted, got))
    if step.refusal:
        is_refused = got.type == "unrepresentable" or got.kind == step.refusal
        return rules.REFUSALS, None if is_refused else "the call breaks the spec"
    if not same(wanted.callbacks, got.callbacks, tolerance) and got.type == wanted.type:
        return rules.CALLBACKS, _OTHER_CALLBACKS
    if wanted.type == "error":
        # A message may quote a callback's exception, which each language words for itself.
        has_message = wanted.threw or wanted.message in got.message
        is_same = got.kind == wanted.kind and has_message and same(wanted.value, got.value)
        return rules.ERRORS, None if is_same else "the library raises this error"
    rule = rules.OBJECTS if wanted.objects() else rules.RESULTS
    is_same = got.type == wanted.type and same(wanted.value, got.value, tolerance)
    cause = None if is_same else "the result differs from the library's"
    return rules.CALLBACKS if wanted.callbacks else rule, cause
