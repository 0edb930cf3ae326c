"""`mxloom build`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import Out, Spec, folders, reporting_mistakes


class Buildable(StrEnum):
    C = "c"
    PYTHON = "python"
    PERL = "perl"
    CSHARP = "csharp"
    HASKELL = "haskell"
    JULIA = "julia"


def build(
    language: Annotated[
        list[Buildable] | None,
        typer.Option(help="What to build. May be repeated. By default, everything."),
    ] = None,
    spec: Spec = None,
    out: Out = None,
) -> None:
    """Build the bindings; with --spec and --out, generate and build another library."""
    import os
    from concurrent.futures import ThreadPoolExecutor

    from mxloom_toolchain.errors import ToolchainError
    from mxloom_toolchain.languages import languages_of

    if spec or out:
        build_library(*folders(spec, out))
    languages = languages_of(out)
    names = list(dict.fromkeys(language or Buildable))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        # The last languages take longest to build, so they start first.
        builds = {name: pool.submit(languages[name].build) for name in reversed(names)}
    failed = False
    for name in names:
        try:
            print(f"{name:<8} {builds[name].result()}")
        except ToolchainError as error:
            terminal.complain(f"{name} was not built: {error}")
            failed = True
    if failed:
        raise typer.Exit(1)


def build_library(spec: Path, out: Path) -> None:
    from mxloom_generator import pipeline
    from mxloom_generator.implementation import find_implementation
    from mxloom_toolchain import environment
    from mxloom_toolchain.project import Project

    with reporting_mistakes():
        with terminal.working("Generating the bindings"):
            changes = pipeline.generate(spec, out)
        project = Project.at(out)
        if project.is_own:
            if changes:
                terminal.complain("the spec has changed: run `make install` to rebuild the library")
                raise typer.Exit(1)
        else:
            environment.build(project, spec, find_implementation(spec, project.runtime))
