"""`mxloom package`."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import ProjectFolder


class Packaged(StrEnum):
    PERL = "perl"
    CSHARP = "csharp"
    HASKELL = "haskell"
    JULIA = "julia"


def package(
    language: Annotated[
        list[Packaged] | None,
        typer.Option(help="Whose package. May be repeated. By default, all four."),
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Where to write it.")] = Path("dist"),
    project: ProjectFolder = None,
    portable: Annotated[
        bool, typer.Option("--portable", help="Do not record where the C library is now.")
    ] = False,
    self_contained: Annotated[
        bool,
        typer.Option("--self-contained", help="Include the C library and its Python."),
    ] = False,
) -> None:
    """Make the CPAN, NuGet, Cabal and Julia packages of the bindings, and print their paths."""
    from mxloom_toolchain.languages import languages_of
    from mxloom_toolchain.packaging import make_packages

    languages = languages_of(project)
    chosen = [languages[name] for name in dict.fromkeys(language or Packaged)]
    try:
        for file in make_packages(chosen, out, portable, self_contained):
            print(file, flush=True)
    except OSError as error:
        terminal.complain(f"cannot write a package in {out}: {error}")
        raise typer.Exit(1) from error
