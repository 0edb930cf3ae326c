"""What the trials showed, for a terminal and as JSON."""

from __future__ import annotations

import json
import statistics
from collections.abc import Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from mxloom_conformance.planted.trials import Trial
from mxloom_conformance.reports.summary import as_fields, describe, printable
from mxloom_conformance.rules import Rule


def print_trials(trials: Sequence[Trial], rules: Mapping[str, Rule], console: Console) -> None:
    console.print(_table(trials))
    for trial in trials:
        if not trial.as_intended:
            console.rule(Text(f"{trial.name}: {trial.status}", "bold red"), style="red")
            console.print(Text(_explanation(trial, rules)), soft_wrap=True)
    colour = "green" if all(trial.as_intended for trial in trials) else "red"
    console.print(Text(_verdict(trials), colour), soft_wrap=True)


def as_json(trials: Sequence[Trial], profile: str, seed: int) -> str:
    def outcome(trial: Trial) -> dict[str, object]:
        return {
            "language": trial.language,
            "status": trial.status,
            "calls": trial.calls,
            "seconds": round(trial.seconds, 1),
            "failure": as_fields(trial.failure) if trial.failure else None,
            "not_run": trial.not_run,
        }

    document = {
        "profile": profile,
        "seed": seed,
        "passed": all(trial.as_intended for trial in trials),
        "controls": [outcome(trial) for trial in trials if not trial.fault],
        "faults": [
            {"name": fault.name, "title": fault.title, "place": fault.place, **outcome(trial)}
            for trial in trials
            if (fault := trial.fault)
        ],
    }
    return json.dumps(document, indent=2) + "\n"


def _table(trials: Sequence[Trial]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("Fault", no_wrap=True)
    table.add_column("Result", no_wrap=True)
    table.add_column("Calls", justify="right", no_wrap=True)
    table.add_column("Cut to", justify="right", no_wrap=True)
    table.add_column("By")
    for trial in trials:
        failure = trial.failure
        by = f"{' '.join(failure.rules)} ({failure.check})".strip() if failure else ""
        status = Text(trial.status, "green" if trial.as_intended else "bold red")
        table.add_row(
            Text(trial.name), status, f"{trial.calls:,}", str(trial.length or ""), Text(by)
        )
    return table


def _explanation(trial: Trial, rules: Mapping[str, Rule]) -> str:
    if trial.failure:
        return describe(trial.failure, rules)
    if trial.fault and not trial.not_run:
        return f"{trial.fault.title} ({trial.fault.origin})"
    return printable(trial.not_run or "")


def _verdict(trials: Sequence[Trial]) -> str:
    controls = [trial.as_intended for trial in trials if not trial.fault]
    calls = [trial.calls for trial in trials if trial.status == "caught"]
    text = f"Caught {len(calls)} of {len(trials) - len(controls)} faults"
    if calls:
        text += (
            f", in a median of {statistics.median_low(calls):,} calls and at most {max(calls):,}"
        )
    if lengths := [trial.length for trial in trials if trial.fault and trial.length]:
        text += f"; {len(lengths)} were cut to a median of {statistics.median_low(lengths)} calls"
    return f"{text}. {sum(controls)} of {len(controls)} control copies passed."
