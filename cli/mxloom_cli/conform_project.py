"""`mxloom conform --project`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import typer
from rich.console import Console

from mxloom_cli import terminal
from mxloom_cli.spec_options import find_users_packages, reporting_mistakes
from mxloom_conformance.libraries.checks import ChecksError
from mxloom_conformance.libraries.subject import EFFORTS, Subject
from mxloom_conformance.libraries.suite import run_suite
from mxloom_conformance.libraries.terminal import print_outcome
from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.reports.summary import Report


def check_project(
    folder: Path, languages: Sequence[str], profile: str, seed: int, timeout: float, complete: bool
) -> Report:
    find_users_packages()
    subject = Subject(folder.resolve(), EFFORTS[profile], seed, timeout)
    try:
        with reporting_mistakes():
            outcome = run_suite(subject, languages, complete)
    except ChecksError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(1) from error
    except DriverError as error:
        terminal.complain(f"the library cannot be called directly: {error}\n{error.stderr}")
        raise typer.Exit(1) from error
    print_outcome(outcome, Console())
    print(f"To repeat this run: --profile {profile} --seed {seed}")
    return Report(profile, seed, outcome.rules, outcome.results)
