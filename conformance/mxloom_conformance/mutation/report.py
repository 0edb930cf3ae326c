"""The scores and the surviving mutants, for a terminal and as JSON."""

from __future__ import annotations

import json
import textwrap
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from mxloom_conformance.mutation.scores import strata_of, weighted_score
from mxloom_conformance.mutation.trials import Status, Trial, Verdict
from mxloom_conformance.reports.summary import printable
from mxloom_conformance.results import Failure

_LONGEST_LINE = 200


def print_trials(trials: Sequence[Trial], console: Console) -> None:
    for trial in trials:
        for verdict in trial.verdicts:
            if verdict.status not in (Status.KILLED, Status.INVALID):
                line = f"{verdict.status}: {verdict.mutant.place}: {verdict.mutant}"
                console.print(Text(textwrap.shorten(line, _LONGEST_LINE)), soft_wrap=True)
    console.print(_table(trials))
    for trial in trials:
        problems = [f"with no mutant on, {_summary(failure)}" for failure in trial.broken]
        for problem in filter(None, [trial.not_run, *problems]):
            console.print(Text(printable(f"{trial.language}: {problem}"), "red"), soft_wrap=True)


def as_json(trials: Sequence[Trial], profile: str, seed: int) -> str:
    document = {
        "profile": profile,
        "seed": seed,
        "runs": [
            {
                "language": trial.language,
                "seconds": round(trial.seconds, 1),
                "not_run": trial.not_run,
                "failures_without_mutants": [_summary(failure) for failure in trial.broken],
            }
            for trial in trials
        ],
        "scores": {place: _scores(trial, place) for trial in trials for place in trial.sizes},
        "mutants": [_fields(verdict) for trial in trials for verdict in trial.verdicts],
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _scores(trial: Trial, place: str) -> dict[str, object]:
    strata = strata_of(trial, place)
    return {
        "score": weighted_score(strata),
        "strata": {
            each.name: {
                "size": each.size,
                **{status: each.counts[status] for status in Status},
                "score": each.score,
                "interval": each.interval,
            }
            for each in strata
        },
    }


def _fields(verdict: Verdict) -> dict[str, object]:
    mutant = verdict.mutant
    return {
        **{name: getattr(mutant, name) for name in ("place", "stratum", "file", "line")},
        "kind": mutant.mutation.kind,
        "original": mutant.original,
        "replacement": mutant.mutation.replacement,
        "status": verdict.status,
        "failure": verdict.failure and _summary(verdict.failure),
    }


def _summary(failure: Failure) -> str:
    compared = f": expected {failure.expected}, got {failure.actual}" if failure.expected else ""
    return f"'{failure.check}' failed: {failure.cause}{compared}"


def _table(trials: Sequence[Trial]) -> Table:
    table = Table(box=None, pad_edge=False, collapse_padding=True)
    table.add_column("Stratum", no_wrap=True)
    for title in ("Size", *(status.title() for status in Status), "Score", "95%"):
        table.add_column(title, justify="right", no_wrap=True)
    for trial in trials:
        for place in trial.sizes:
            strata = strata_of(trial, place)
            size, blanks = sum(each.size for each in strata), [""] * len(Status)
            score = _percent(weighted_score(strata))
            table.add_row(place, f"{size:,}", *blanks, score, style="bold")
            for each in strata:
                counts = (str(each.counts[status]) for status in Status)
                interval = "-".join(f"{100 * end:.0f}" for end in each.interval or ())
                score = _percent(each.score)
                table.add_row(f" {each.name}", f"{each.size:,}", *counts, score, interval)
    return table


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.1%}"
