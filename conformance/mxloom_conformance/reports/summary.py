"""What every report says."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from mxloom_conformance.results import Failure, Result
from mxloom_conformance.rules import Rule

Status = Literal["passed", "failed", "not exercised"]

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Report:
    profile: str
    seed: int
    rules: Mapping[str, Rule]
    results: Sequence[Result]


def status(result: Result, rule: str) -> Status:
    if result.failed(rule):
        return "failed"
    return "passed" if result.exercised[rule] else "not exercised"


def verdict(result: Result, rules: Mapping[str, Rule]) -> str:
    if not result.failures and result.not_run:
        return printable(f"could not run: {result.not_run}")
    exercised = sum(status(result, rule) != "not exercised" for rule in rules)
    word = "failed" if result.failures else "passed"
    text = f"{word}; {exercised} of {len(rules)} rules exercised in {result.calls:,} calls"
    return f"{text}; {result.not_run}" if result.not_run else text


def describe(failure: Failure, rules: Mapping[str, Rule]) -> str:
    lines = [f"{rule}: {rules[rule].title}" for rule in failure.rules]
    lines += ["", *(f"    {call}" for call in failure.calls), "", failure.cause]
    if failure.expected is not None:
        lines += [f"  expected: {failure.expected}", f"  actual:   {failure.actual}"]
    if failure.stderr:
        lines += ["The end of its standard error:", failure.stderr]
    return printable("\n".join(lines).strip("\n"))


def printable(text: str) -> str:
    """Without the characters that a terminal would obey, or that XML forbids."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)
