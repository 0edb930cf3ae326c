"""`mxloom conform --planted-faults`."""

from __future__ import annotations

import difflib
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

import typer
from rich.console import Console

from mxloom_cli import terminal
from mxloom_conformance.planted import report
from mxloom_conformance.planted.catalog import Fault, FaultError, load_faults
from mxloom_conformance.planted.trials import Trial, run_trials
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.rules import Rule


def try_faults(
    names: Collection[str],
    languages: Collection[str],
    rules: Mapping[str, Rule],
    *,
    profile: str,
    seed: int,
    timeout: float,
    json: Path | None,
) -> None:
    try:
        faults = _choose(load_faults(), names, languages)
    except FaultError as error:
        terminal.complain(str(error))
        raise typer.Exit(1) from error
    with terminal.working("Trying the planted faults"):
        trials = run_trials(
            faults,
            PROFILES[profile],
            seed,
            timeout=timeout,
            finished=_announce,
        )
    report.print_trials(trials, rules, Console())
    try:
        if json:
            json.write_text(report.as_json(trials, profile, seed), encoding="utf-8")
    except OSError as error:
        terminal.complain(f"cannot write {json}: {error.strerror}")
        raise typer.Exit(1) from error
    if not all(trial.as_intended for trial in trials):
        raise typer.Exit(1)


def _announce(trial: Trial) -> None:
    print(f"{trial.name}: {trial.status}, after {trial.calls:,} calls", file=sys.stderr)


def _choose(
    faults: Mapping[str, Fault], names: Collection[str], languages: Collection[str]
) -> list[Fault]:
    for name in names:
        if name not in faults:
            nearest = difflib.get_close_matches(name, faults, n=1, cutoff=0)[0]
            raise typer.BadParameter(
                f"there is no fault '{name}'; the nearest is '{nearest}'", param_hint="--fault"
            )
    if not names and not languages:
        return list(faults.values())
    return [each for each in faults.values() if each.name in names or each.language in languages]
