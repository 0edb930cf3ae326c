"""`mxloom run`."""

from __future__ import annotations

import dataclasses
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import ProjectFolder

if TYPE_CHECKING:
    from mxloom_toolchain.command import Command


def run(
    file: Annotated[
        Path,
        typer.Argument(
            exists=True, dir_okay=False, help="A .py, .pl, .t, .cs, .hs, .jl or .c file."
        ),
    ],
    args: Annotated[list[str] | None, typer.Argument(help="Passed on to the program.")] = None,
    project: ProjectFolder = None,
) -> None:
    """Build a program against its language's binding, and run it."""
    replace_process(command_for(file, args or [], project))


def command_for(file: Path, args: Sequence[str], project: Path | None = None) -> Command:
    from mxloom_toolchain.languages import languages_of

    by_suffix = {
        suffix: language
        for language in languages_of(project).values()
        for suffix in (language.suffix, *language.other_suffixes)
    }
    if file.suffix not in by_suffix:
        terminal.complain(f"cannot run {file}: its name must end in one of {' '.join(by_suffix)}")
        raise typer.Exit(2)
    return with_users_python_path(by_suffix[file.suffix].run_command(file, args))


def with_users_python_path(command: Command) -> Command:
    """Restores PYTHONPATH, which the `mxloom` script saved under another name."""
    env = dict(command.env)
    if path := env.pop("_MXLOOM_PYTHONPATH", None):
        env["PYTHONPATH"] = path
    return dataclasses.replace(command, env=env)


def replace_process(command: Command) -> NoReturn:
    """Uses `exec`, so the program gets the streams and signals, and sets the exit status."""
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
