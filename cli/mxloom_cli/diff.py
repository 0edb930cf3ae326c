"""`mxloom diff`."""

from __future__ import annotations

import io
import subprocess
import tarfile
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import Spec, reporting_mistakes

if TYPE_CHECKING:
    from mxloom_generator.model import Library

_CANNOT_COMPARE = 2


def diff(
    ref: Annotated[str, typer.Argument(help="A folder with the earlier spec, or a git revision.")],
    spec: Spec = None,
    waivers: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="The accepted breaks, if not the spec's waivers.txt."
        ),
    ] = None,
) -> None:
    """Say which changes to the spec break which language, and fail if one is not waived."""
    from mxloom_generator.compatibility import compare
    from mxloom_generator.compatibility.changes import read_waivers
    from mxloom_generator.loader import load_library
    from mxloom_generator.model import LANGUAGES
    from mxloom_toolchain import layout

    spec = spec or layout.spec()
    waivers = waivers or spec / "waivers.txt"
    with reporting_mistakes(_CANNOT_COMPARE):
        reasons = read_waivers(waivers) if waivers.exists() else {}
        changes = compare(_earlier(ref, spec), load_library(spec))

    breaking = [change for change in changes if change.breaks and change.key not in reasons]
    for change in sorted(changes, key=lambda each: (bool(each.breaks), each in breaking)):
        languages = ", ".join(LANGUAGES[name] for name in change.breaks)
        if not change.breaks:
            print(f"safe    {change.key}: {change.text}")
        elif change.key in reasons:
            print(f"waived  {change.key} ({languages}): {reasons[change.key]}")
        else:
            print(f"BREAKS  {change.key} ({languages}): {change.text}")
    for key in sorted(reasons.keys() - {change.key for change in changes if change.breaks}):
        terminal.complain(f"{waivers} waives {key}, which is no break since {ref}")
    if not changes:
        print("No call or type has changed.")
    if breaking:
        terminal.complain(f"to accept a break, add its key and a reason to {waivers}")
        raise typer.Exit(1)


def _earlier(ref: str, spec: Path) -> Library:
    """Loads the earlier spec. Entries that fail a newer check are skipped with a warning."""
    from mxloom_generator.loader import read_library

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(ref) if Path(ref).is_dir() else _export(ref, spec, Path(scratch))
        library, problems = read_library(folder)
    for problem in sorted(set(problems)):
        terminal.complain(f"in the earlier spec, {str(problem).replace(f'{scratch}/', f'{ref}:')}")
    return library


def _export(revision: str, spec: Path, folder: Path) -> Path:
    """Extracts the spec at a revision. In a subfolder, `git archive` exports only that folder."""
    command = ["git", "-C", str(spec), "archive", "--format=tar", "--end-of-options", revision]
    try:
        done = subprocess.run(command, capture_output=True)
    except OSError as error:
        _give_up(f"{revision} is no folder, and git cannot be run: {error.strerror}")
    if done.returncode:
        _give_up(
            f"{revision} is no folder, and git says: {done.stderr.decode(errors='replace').strip()}"
        )
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        for member in archive:
            if member.isfile() and (content := archive.extractfile(member)):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(content.read())
    return folder


def _give_up(cause: str) -> NoReturn:
    terminal.complain(cause)
    raise typer.Exit(_CANNOT_COMPARE)
