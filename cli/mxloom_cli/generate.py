"""`mxloom generate`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal


def generate(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if any file is stale.")
    ] = False,
    spec: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="The spec's folder, if not mxloom's own."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(file_okay=False, help="Where to write, if not in the checkout.")
    ] = None,
) -> None:
    """Rewrite the bindings from the spec."""
    from mxloom_generator import pipeline
    from mxloom_generator.problems import SpecError
    from mxloom_toolchain import layout

    if not out and not spec:
        out = layout.checkout()
    if not out:
        cause = "with --spec" if spec else "outside a checkout"
        terminal.complain(f"{cause}, say where to write with --out DIR")
        raise typer.Exit(2)
    action = pipeline.pending_changes if check else pipeline.generate
    try:
        with terminal.working("Checking the bindings" if check else "Generating the bindings"):
            changes = action(spec or layout.spec(), out)
    except SpecError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(1) from error
    except OSError as error:
        terminal.complain(str(error))
        raise typer.Exit(1) from error

    for path in changes.written:
        print("stale" if check else "wrote", path)
    for path in changes.removed:
        print("obsolete" if check else "removed", path)
    if not changes.written and not changes.removed:
        print("The generated files are up to date.")
    elif check:
        terminal.complain("generated files are out of date: run `mxloom generate`")
        raise typer.Exit(1)
