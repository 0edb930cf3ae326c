"""The failures, and then a table of rules by language. After a failure it has only their rules."""

from __future__ import annotations

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mxloom_conformance.reports.summary import (
    Report,
    coverage_of,
    describe,
    headline,
    left_out,
    status,
    verdict,
    where_it_ran,
)
from mxloom_conformance.results import Result
from mxloom_conformance.rules import Rule

_SHOWN_IN_FULL = 3
"""For each target. One bug can fail hundreds of checks, and the others get a line each."""


def print_report(report: Report, console: Console) -> None:
    for result in report.results:
        _print_failures(report, result, console)
    failing = any(result.failures for result in report.results)
    rules = [
        rule
        for rule in report.rules.values()
        if not failing or any(result.failed(rule.id) for result in report.results)
    ]
    if rules:
        console.print(_table(report, rules))
    for result in report.results:
        if result.differences and not failing:
            console.print(Text(f"{result.target} still differs from mxloom as documented:"))
            for rule, example in result.differences:
                console.print(Text(f"  {rule:<7} {example}"))
    console.print()
    for result in report.results:
        for line in where_it_ran(result) + coverage_of(result):
            console.print(Text(f"{result.target}: {line}"), soft_wrap=True)
        for note in left_out(result):
            console.print(Text(f"{result.target}: {note}", "yellow"), soft_wrap=True)
        line = f"{result.target}: {verdict(result, report.rules)} ({result.seconds:.0f} s)"
        console.print(Text(line, "green" if result.passed else "red"), soft_wrap=True)
    options = f"--profile {report.profile} --seed {report.seed}"
    if report.context != "cpu":
        options += f" --context {report.context}"
    console.print(Text(f"To repeat this run: {options}"))


def _print_failures(report: Report, result: Result, console: Console) -> None:
    for failure in result.failures[:_SHOWN_IN_FULL]:
        console.rule(Text(f"{result.target}: {failure.check}", "bold red"), style="red")
        console.print(Text(f"{describe(failure, report.rules)}\n"), soft_wrap=True)
    if others := result.failures[_SHOWN_IN_FULL:]:
        title = f"{result.target}: {len(others)} more, which --html and --json give in full"
        console.rule(Text(title, "bold red"), style="red")
        console.print(Text("\n".join([*map(headline, others), ""])), soft_wrap=True)


def _table(report: Report, rules: Sequence[Rule]) -> Table:
    caption = "How often each rule was checked. A dash is a rule that was not."
    table = Table(box=box.SIMPLE_HEAD, caption=caption, pad_edge=False, collapse_padding=True)
    table.add_column("Rule", no_wrap=True)
    table.add_column("")
    for result in report.results:
        table.add_column(result.target, justify="right", no_wrap=True)
    family = None
    for rule in rules:
        if family not in (None, rule.family):
            table.add_section()
        family = rule.family
        cells = [_cell(result, rule.id) for result in report.results]
        table.add_row(rule.id, Text(rule.title.replace("`", "")), *cells)
    return table


def _cell(result: Result, rule: str) -> Text:
    match status(result, rule):
        case "failed":
            return Text("FAILED", "bold red")
        case "passed":
            return Text(f"{result.exercised[rule]:,}", "green")
        case "known failure" | "skipped" as word:
            return Text(word, "yellow")
    return Text("-", "dim")
