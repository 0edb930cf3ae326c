"""`mxloom run`."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import ProjectFolder


def run(
    file: Annotated[
        Path,
        typer.Argument(exists=True, dir_okay=False, help="A .py, .pl, .cs, .hs, .jl or .c file."),
    ],
    args: Annotated[list[str] | None, typer.Argument(help="Passed on to the program.")] = None,
    project: ProjectFolder = None,
) -> None:
    """Build a program against its language's binding, and run it."""
    from mxloom_toolchain.languages import languages_of

    by_suffix = {language.suffix: language for language in languages_of(project).values()}
    if file.suffix not in by_suffix:
        terminal.complain(f"cannot run {file}: its name must end in one of {' '.join(by_suffix)}")
        raise typer.Exit(2)
    command = by_suffix[file.suffix].run_command(file, args or [])

    # The program replaces this process, so its streams, signals and exit status are its own.
    sys.stderr.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        if command.cwd:
            os.chdir(command.cwd)
        os.execvpe(command.argv[0], command.argv, command.env)
    except OSError as error:
        terminal.complain(f"cannot start {command.argv[0]}: {error.strerror}")
        raise typer.Exit(1) from error
