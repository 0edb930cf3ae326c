"""`mxloom conform --mutants`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import typer
from rich.console import Console

from mxloom_cli import terminal
from mxloom_conformance.mutation import report
from mxloom_conformance.mutation.trials import Trial, run_trials
from mxloom_conformance.profiles import PROFILES


def measure(
    languages: Sequence[str],
    count: int,
    *,
    profile: str,
    seed: int,
    timeout: float,
    json: Path | None,
) -> None:
    with terminal.working("Trying the mutants"):
        trials = run_trials(
            languages, count, PROFILES[profile], seed, timeout=timeout, finished=_announce
        )
    report.print_trials(trials, Console())
    try:
        if json:
            json.write_text(report.as_json(trials, profile, seed), encoding="utf-8")
    except OSError as error:
        terminal.complain(f"cannot write {json}: {error.strerror}")
        raise typer.Exit(1) from error
    if any(trial.not_run or trial.broken for trial in trials):
        raise typer.Exit(1)


def _announce(trial: Trial) -> None:
    print(f"{trial.language}: done in {trial.seconds:.0f} seconds", file=sys.stderr)
