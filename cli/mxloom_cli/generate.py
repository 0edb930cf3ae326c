"""`mxloom generate`."""

from __future__ import annotations

import gc
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import Out, Spec, folders, reporting_mistakes


def generate(
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing, and fail if any file is stale.")
    ] = False,
    spec: Spec = None,
    out: Out = None,
) -> None:
    """Rewrite the bindings from the spec."""
    from mxloom_generator import pipeline

    # Almost every object lives until exit, so frequent garbage collection only wastes time.
    gc.set_threshold(200_000)
    spec, out = folders(spec, out)
    action = pipeline.pending_changes if check else pipeline.generate
    doing = "Checking the bindings" if check else "Generating the bindings"
    with reporting_mistakes(), terminal.working(doing):
        changes = action(spec, out)

    for path in changes.written:
        print("stale" if check else "wrote", path)
    for path in changes.removed:
        print("obsolete" if check else "removed", path)
    if not changes.written and not changes.removed:
        print("The generated files are up to date.")
    elif check:
        terminal.complain("generated files are out of date: run `mxloom generate`")
        raise typer.Exit(1)
