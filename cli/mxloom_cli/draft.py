"""`mxloom draft`."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import find_users_packages, reporting_mistakes

_NOTES = "left_out.txt"
_MOST_PRINTED = 15


def draft(
    packages: Annotated[
        list[str],
        typer.Argument(metavar="PACKAGE...", help="Packages, modules, classes or functions."),
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="The new spec's folder.")] = Path(
        "spec"
    ),
    name: Annotated[
        str | None, typer.Option(help="The library's name, if not that of the package.")
    ] = None,
) -> None:
    """Write a spec for an installed Python package, from its hints, stubs and docstrings."""
    from mxloom_generator import drafting

    if name is not None and not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z][a-z0-9]*)*", name):
        raise typer.BadParameter("use lower-case words joined by underscores", param_hint="--name")
    if existing := next(iter([*out.glob("*.y*ml"), *out.glob(_NOTES)]), None):
        terminal.complain(
            f"{existing} exists, and a draft overwrites nothing: choose another --out"
        )
        raise typer.Exit(1)
    find_users_packages()
    try:
        with terminal.working("Drafting the spec"):
            made = drafting.draft(packages, name)
    except drafting.DraftError as error:
        terminal.complain(str(error))
        raise typer.Exit(1) from error
    notes = [f"left out {path}: {reason}" for path, reason in made.left_out.items()]
    notes += [f"renamed {path} to {new}" for path, new in made.renamed.items()]
    with reporting_mistakes():
        out.mkdir(parents=True, exist_ok=True)
        (out / drafting.FILE_NAME).write_text(made.text, encoding="utf-8")
        if notes:
            (out / _NOTES).write_text("".join(f"{note}\n" for note in notes), encoding="utf-8")
    for note in notes[:_MOST_PRINTED]:
        print(note)
    if len(notes) > _MOST_PRINTED:
        print(f"and {len(notes) - _MOST_PRINTED} more, in {out / _NOTES}")
    counts = ", ".join(f"{section} {count}" for section, count in made.counts.items())
    print(f"wrote {out / drafting.FILE_NAME}: {counts}")
