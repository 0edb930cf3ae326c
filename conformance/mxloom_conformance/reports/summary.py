"""The content that all report formats share."""

from __future__ import annotations

import re
import shlex
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from mxloom_conformance.reproduction.sequence import all_calls
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.rules import Rule

Status = Literal["passed", "failed", "known failure", "skipped", "not exercised"]

_CHECKS_NAMED = 3
_LONGEST_HEADLINE = 200
_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Report:
    profile: str
    seed: int
    rules: Mapping[str, Rule]
    results: Sequence[Result]
    context: str = "cpu"


def status(result: Result, rule: str) -> Status:
    if result.failed(rule):
        return "failed"
    if any(rule in failure.rules for failure in result.known_failures):
        return "known failure"
    if result.exercised[rule]:
        return "passed"
    return "skipped" if result.skipped else "not exercised"


def verdict(result: Result, rules: Mapping[str, Rule]) -> str:
    if not result.failures and result.not_run:
        return printable(f"could not run: {result.not_run}")
    exercised = sum(status(result, rule) not in ("skipped", "not exercised") for rule in rules)
    word = "failed" if result.failures else "passed"
    if result.emulated:
        word += " on EMULATED GPUs, which ran on the host"
    text = f"{word}; {exercised} of {len(rules)} rules exercised in {result.calls:,} calls"
    if result.own_tests:
        text += f"; own tests: {result.own_tests}"
    if result.skipped:
        text += f"; checks skipped in whole or in part: {len(result.skipped)}"
    if result.known_failures:
        text += f"; known failures: {len(result.known_failures)}"
    return f"{text}; {result.not_run}" if result.not_run else text


def coverage_of(result: Result) -> list[str]:
    """A line for a run that went through the whole spec."""
    counts = [f"{n:,} of {total:,} {kind}" for kind, (n, total) in result.reached.items()]
    missed = f"{len(result.waived):,} waived, {len(result.unreached):,} not reached"
    return [f"reached {', '.join(counts)}; {missed}"] if counts else []


def context_groups(result: Result) -> dict[str, list[list[str]]]:
    """For each part of a run on GPUs, the contexts that worked together."""
    return {part: sorted(map(sorted, groups)) for part, groups in result.contexts.items()}


def where_it_ran(result: Result) -> list[str]:
    """A line for each part of a run on GPUs."""
    lines = []
    for part, groups in context_groups(result).items():
        alone = {name for group in groups if group[0].startswith("gpu") for name in group}
        mixed = {name for group in groups if group[0][:3] != group[-1][:3] for name in group}
        places = [
            f"{how} {', '.join(sorted(names))}"
            for how, names in (("on", alone), ("on mixes of", mixed))
            if names
        ]
        lines.append(f"{part} ran {', and '.join(places) or 'on no GPU'}")
    return lines


def left_out(result: Result) -> list[str]:
    """A line for each known failure, and for each missing capability that skipped checks."""
    checks: dict[str, list[str]] = {}
    for check, lacked in result.skipped.items():
        for name in lacked:
            checks.setdefault(name, []).append(check)
    lines = [f"known failure: {failure.check}" for failure in result.known_failures]
    for name, cut in sorted(checks.items()):
        more = f" and {len(cut) - _CHECKS_NAMED} more" if len(cut) > _CHECKS_NAMED else ""
        lines.append(f"skipped for lack of {name}: {', '.join(cut[:_CHECKS_NAMED])}{more}")
    return lines


def headline(failure: Failure) -> str:
    """A failure in one line."""
    values = failure.expected and f"expected {failure.expected}, actual {failure.actual}"
    text = "; ".join(filter(None, [failure.cause, failure.difference or values]))
    return printable(f"{failure.check}: {textwrap.shorten(text, _LONGEST_HEADLINE)}")


def describe(failure: Failure, rules: Mapping[str, Rule]) -> str:
    """What is wrong comes first, and the calls that lead to it afterwards."""
    lines = [failure.cause]
    if failure.difference:
        lines.append(f"  first difference {failure.difference}")
    if failure.expected is not None:
        lines += [f"  expected: {failure.expected}", f"  actual:   {failure.actual}"]
    lines += [f"{rule}: {rules[rule].title}" for rule in failure.rules]
    if failure.calls:
        lines += ["", *(f"    {call}" for call in failure.calls)]
    if failure.stderr:
        lines += ["", "The end of its standard error:", failure.stderr]
    return printable("\n".join([*lines, "", *_how_to_repeat(failure)]).strip("\n"))


def _how_to_repeat(failure: Failure) -> list[str]:
    reproduction = failure.reproduction
    if reproduction is None:
        return [f"It has no reproduction: {failure.unreproduced}."] if failure.unreproduced else []
    lines = [f"The same calls pass on {reproduction.witness}."] if reproduction.witness else []
    commands = zip(("mxloom conform --replay", "mxloom run"), reproduction.files, strict=False)
    lines += [f"$ {command} {shlex.quote(str(file))}" for command, file in commands][::-1]
    if failure.unreproduced:
        lines.append(f"It has no program: {failure.unreproduced}.")
    return lines


def as_fields(failure: Failure) -> dict[str, object]:
    """For JSON."""
    fields = dict(vars(failure))
    if reproduction := failure.reproduction:
        fields["reproduction"] = {
            "target": reproduction.target,
            "witness": reproduction.witness,
            "length": len(all_calls(reproduction.sequence.calls)),
            "program": reproduction.program,
            "files": list(map(str, reproduction.files)),
        }
    return fields


def printable(text: str) -> str:
    """Without control characters, which a terminal would interpret or XML forbids."""
    return _CONTROL_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)
