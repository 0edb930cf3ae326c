"""Registers the subcommands. Each imports its dependencies lazily, to keep start-up quick."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from mxloom_cli import (
    build,
    conform,
    diff,
    doctor,
    draft,
    export,
    generate,
    inspection,
    launch,
    libmxnet,
    mxnet_perl_tests,
    mxnet_tests,
    pack,
    package,
    predict,
    run,
    terminal,
)
from mxloom_toolchain import progress
from mxloom_toolchain.errors import ToolchainError

app = typer.Typer(
    help="MXNet's Trainer, Module and KVStore for Python, Perl, C#, Haskell and Julia.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(draft.draft)
app.command()(generate.generate)
app.command()(build.build)
app.command()(package.package)
app.command()(diff.diff)
app.command()(conform.conform)
app.command()(mxnet_tests.mxnet_tests)
app.command()(mxnet_perl_tests.mxnet_perl_tests)
# Everything after the file belongs to the user's program, even `--help`.
app.command(context_settings={"allow_interspersed_args": False})(run.run)
app.command(cls=launch.WithProgramArguments)(launch.launch)
app.command(context_settings={"allow_interspersed_args": False})(libmxnet.libmxnet)
app.command()(inspection.inspect)
app.command()(predict.predict)
app.command()(export.export)
app.command()(pack.pack)
app.command()(doctor.doctor)


def _print_version(wanted: bool) -> None:
    if wanted:
        from mxloom_toolchain.project import Project

        print(f"mxloom {Project.own().version}")
        raise typer.Exit


@app.callback()
def _common_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        with progress.shown_by(terminal.working):
            app(prog_name="mxloom")
    except ToolchainError as error:
        terminal.complain(str(error))
        sys.exit(1)
