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
    language: Annotated[list[Packaged], typer.Option(help="Whose package. May be repeated.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="Where to write it.")] = Path("dist"),
    project: ProjectFolder = None,
    portable: Annotated[
        bool, typer.Option("--portable", help="Do not record where the C library is now.")
    ] = False,
    self_contained: Annotated[
        bool,
        typer.Option("--self-contained", help="For C#: include the C library and its Python."),
    ] = False,
) -> None:
    """Make a CPAN, NuGet, Cabal or Julia package of a binding, and print its path."""
    from mxloom_toolchain.languages import languages_of
    from mxloom_toolchain.packaging import make_package

    languages = languages_of(project)
    for name in dict.fromkeys(language):
        try:
            print(make_package(languages[name], out, portable, self_contained))
        except OSError as error:
            terminal.complain(f"cannot write the {name} package in {out}: {error}")
            raise typer.Exit(1) from error
