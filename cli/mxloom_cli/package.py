"""`mxloom package`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.build import build_library
from mxloom_cli.spec_options import Spec, find_users_packages


class Packaged(StrEnum):
    PYTHON = "python"
    PERL = "perl"
    CSHARP = "csharp"
    HASKELL = "haskell"
    JULIA = "julia"


def package(
    language: Annotated[
        list[Packaged] | None,
        typer.Option(help="Whose package. May be repeated. By default, all."),
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where to write it.")] = Path("dist"),
    spec: Spec = None,
    project: Annotated[
        Path | None,
        typer.Option(
            file_okay=False,
            help="Another library's folder. With --spec, it is the spec's parent by default.",
        ),
    ] = None,
    portable: Annotated[
        bool, typer.Option("--portable", help="Do not record where the C library is now.")
    ] = False,
    self_contained: Annotated[
        bool,
        typer.Option("--self-contained", help="Include the C library and its Python."),
    ] = False,
) -> None:
    """Make the bindings' packages, and print their paths; with --spec, generate and build first."""
    from mxloom_toolchain.languages import languages_of
    from mxloom_toolchain.packaging import make_packages

    if spec or project:
        find_users_packages()
    if spec:
        project = project or spec.resolve().parent
        build_library(spec, project)
    languages = languages_of(project)
    # mxloom's own wheel is made by pip.
    usual = [each for each in Packaged if each != "python" or not languages[each].project.is_own]
    chosen = [languages[name] for name in dict.fromkeys(language or usual)]
    try:
        for file in make_packages(chosen, out, portable, self_contained):
            print(file, flush=True)
    except OSError as error:
        terminal.complain(f"cannot write a package in {out}: {error}")
        raise typer.Exit(1) from error
