"""A table of rules by language, and then the failures."""

from __future__ import annotations

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mxloom_conformance.reports.summary import (
    Report,
    describe,
    left_out,
    status,
    verdict,
    where_it_ran,
)
from mxloom_conformance.results import Result


def print_report(report: Report, console: Console) -> None:
    console.print(_table(report))
    for result in report.results:
        if result.differences:
            console.print(Text(f"{result.target} still differs from mxloom as documented:"))
        for rule, example in result.differences:
            console.print(Text(f"  {rule:<7} {example}"))
        for failure in result.failures:
            console.print()
            console.rule(Text(f"{result.target}: {failure.check}", "bold red"), style="red")
            console.print(Text(describe(failure, report.rules)), soft_wrap=True)
    console.print()
    for result in report.results:
        for line in where_it_ran(result):
            console.print(Text(f"{result.target}: {line}"), soft_wrap=True)
        for note in left_out(result):
            console.print(Text(f"{result.target}: {note}", "yellow"), soft_wrap=True)
        line = f"{result.target}: {verdict(result, report.rules)} ({result.seconds:.0f} s)"
        console.print(Text(line, "green" if result.passed else "red"), soft_wrap=True)
    options = f"--profile {report.profile} --seed {report.seed}"
    if report.context != "cpu":
        options += f" --context {report.context}"
    console.print(Text(f"To repeat this run: {options}"))


def _table(report: Report) -> Table:
    caption = "How often each rule was checked. A dash is a rule that was not."
    table = Table(box=box.SIMPLE_HEAD, caption=caption, pad_edge=False, collapse_padding=True)
    table.add_column("Rule", no_wrap=True)
    table.add_column("")
    for result in report.results:
        table.add_column(result.target, justify="right", no_wrap=True)
    family = None
    for rule in report.rules.values():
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
