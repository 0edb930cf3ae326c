"""What the commands that read a spec share."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal

Spec = Annotated[
    Path | None,
    typer.Option(exists=True, file_okay=False, help="The spec's folder, if not mxloom's own."),
]
Out = Annotated[
    Path | None, typer.Option(file_okay=False, help="Where to write, if not in the checkout.")
]
ProjectFolder = Annotated[
    Path | None,
    typer.Option(
        exists=True, file_okay=False, help="The --out of `mxloom build`, for another library."
    ),
]


def folders(spec: Path | None, out: Path | None) -> tuple[Path, Path]:
    """The spec folder and the output folder. Another spec never overwrites the checkout."""
    from mxloom_toolchain import layout

    if spec:
        find_users_packages()
    if not out and not spec:
        out = layout.checkout()
    if not out:
        cause = "with --spec" if spec else "outside a checkout"
        terminal.complain(f"{cause}, say where to write with --out DIR")
        raise typer.Exit(2)
    return spec or layout.spec(), out


def find_users_packages() -> None:
    """A wrapped package may be on PYTHONPATH. That comes last, so it cannot break mxloom."""
    from mxloom_toolchain.borrowing import search_path

    sys.path += (folder for folder in search_path() if folder not in sys.path)


@contextmanager
def reporting_mistakes(status: int = 1) -> Iterator[None]:
    from mxloom_generator.problems import SpecError

    try:
        yield
    except SpecError as error:
        print(error, file=sys.stderr)
        raise typer.Exit(status) from error
    except OSError as error:
        terminal.complain(str(error))
        raise typer.Exit(status) from error
