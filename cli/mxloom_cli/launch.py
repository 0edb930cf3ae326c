"""`mxloom launch`."""

from __future__ import annotations

import dataclasses
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from mxloom_cli import terminal
from mxloom_cli.run import command_for, replace_process


class WithProgramArguments(TyperCommand):
    """Keeps the arguments after `--` apart, which the parser would otherwise read as files."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["arguments"] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


def launch(
    context: typer.Context,
    files: Annotated[
        list[Path],
        typer.Argument(
            exists=True, dir_okay=False, help="Programs in any language. Ranks take them in turn."
        ),
    ],
    ranks: Annotated[
        int | None,
        typer.Option("--ranks", "-n", min=1, help="How many. By default, one for each file."),
    ] = None,
) -> None:
    """Run programs as one distributed job on this machine. Arguments after -- go to all ranks."""
    from mxloom_toolchain import launcher, mpi

    ranks = ranks or len(files)
    if ranks < len(files):
        raise typer.BadParameter(f"{len(files)} files need as many ranks", param_hint="-n")
    if ranks == 1:
        alone = command_for(files[0], context.meta["arguments"])
        replace_process(dataclasses.replace(alone, env=mpi.without_outer_job(alone.env)))
    mpi.find()
    commands = [command_for(file, context.meta["arguments"]) for file in files]
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    with launcher.started([commands[rank % len(files)] for rank in range(ranks)]) as job:
        failure = job.wait()
    if failure:
        rank = failure.rank
        subject = "" if rank is None else f"rank {rank} ({files[rank % len(files)]}) "
        terminal.complain(f"the job failed: {subject}{failure.cause}")
        raise typer.Exit(failure.status)
