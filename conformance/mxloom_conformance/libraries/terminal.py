"""Prints the failures, then what was checked, and then what was not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mxloom_conformance.libraries.coverage import KINDS, MEMBER, Goal
from mxloom_conformance.libraries.suite import Outcome
from mxloom_conformance.reports.summary import describe, printable
from mxloom_conformance.results import Result

_MOST_LISTED = 12


def print_outcome(outcome: Outcome, console: Console) -> None:
    for result in outcome.results:
        for failure in result.failures:
            console.rule(Text(f"{result.target}: {failure.check}", "bold red"), style="red")
            console.print(Text(describe(failure, outcome.rules) + "\n"), soft_wrap=True)
    console.print(_table(outcome))
    for line in _gaps(outcome):
        console.print(Text(printable(line), "yellow"), soft_wrap=True)
    counts = ((kind, *outcome.findings.coverage.counts(kind)) for kind in KINDS)
    shares = [f"{reached} of {total} {kind}s" for kind, reached, total in counts if total]
    console.print(Text(f"Successful calls reached {', '.join(shares)}."), soft_wrap=True)
    for result in outcome.results:
        console.print(Text(_verdict(result), "green" if result.passed else "red"), soft_wrap=True)


def _table(outcome: Outcome) -> Table:
    table = Table("Rule", "", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for result in outcome.results:
        table.add_column(result.target, justify="right", no_wrap=True)
    for rule in outcome.rules.values():
        cells = (
            Text("FAILED", "bold red")
            if result.failed(rule.id)
            else Text(f"{result.exercised[rule.id]:,}" if result.exercised[rule.id] else "-")
            for result in outcome.results
        )
        table.add_row(Text(rule.id), Text(rule.title), *cells)
    return table


def _gaps(outcome: Outcome) -> Iterator[str]:
    findings, by_reason = outcome.findings, defaultdict(list)
    for key, reason in findings.left_alone.items():
        by_reason[reason].append(key)
    for reason, keys in by_reason.items():
        yield f"Skipped, since {reason}: {_listed(keys)}"
    missed = [g.holder for g in findings.coverage.unreached(MEMBER)]
    missed = [key for key in missed if key not in findings.left_alone]
    for key in missed[:_MOST_LISTED]:
        error = findings.last_errors.get(key, "no call gave an object that it needs")
        yield f"Not reached: {key} ({' '.join(error.split()):.100})"
    if missed[_MOST_LISTED:]:
        yield f"Not reached either: {_listed(missed[_MOST_LISTED:])}"
    for kind in KINDS[1:]:
        goals = findings.coverage.unreached(kind)
        unreached = findings.coverage.unreached(MEMBER)
        if names := [str(goal) for goal in goals if Goal(MEMBER, goal.holder) not in unreached]:
            yield f"Unreached {kind}s: {_listed(names)}"
    if outcome.varying:
        yield f"Not compared, since they vary from run to run: {_listed(outcome.varying)}"


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def _verdict(result: Result) -> str:
    if result.not_run and not result.failures:
        return printable(f"{result.target}: could not run: {result.not_run}")
    word = "failed" if result.failures else "passed"
    ending = f"; {result.not_run}" if result.not_run else ""
    return f"{result.target}: {word} in {result.calls:,} calls ({result.seconds:.0f} s){ending}"
