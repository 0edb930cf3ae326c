"""`mxloom doctor`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

if TYPE_CHECKING:
    from mxloom_toolchain.language import Language


class _Finding(NamedTuple):
    subject: str
    state: str
    detail: str


_COLORS = {"found": "green", "missing": "yellow", "broken": "red"}


def doctor(
    path: Annotated[
        Path | None,
        typer.Argument(exists=True, help="A folder of MXNet scripts and models, or one file."),
    ] = None,
) -> None:
    """Check the installation, or say what in PATH will not work. Nothing there is run."""
    if path is None:
        _check_installation()
        return
    from mxloom_cli.checkup import folder

    report = folder.examine(path)
    for line in report.lines():
        print(line)
    if report.has_errors:
        raise typer.Exit(1)


def _check_installation() -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from mxloom_toolchain import cache
    from mxloom_toolchain.languages import LANGUAGES

    library = _library()
    gpus = [_gpus()] if library.state == "found" else []
    findings = [library, *gpus, *map(_language, LANGUAGES.values()), _oracle()]
    table = Table("", "", Column(overflow="fold"), box=None, show_header=False, pad_edge=False)
    for subject, state, detail in findings:
        table.add_row(subject, Text(state, _COLORS[state]), Text(detail))
    table.add_row("Cache", "", Text(f"{cache.root()} (MXLOOM_CACHE moves it)"))
    console = Console()
    if not console.is_terminal:
        console.width = 4096  # so that paths stay whole in a pipe
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print(line.rstrip())
    if any(finding.state == "broken" for finding in findings):
        raise typer.Exit(1)


def _library() -> _Finding:
    from mxloom_toolchain import health, layout
    from mxloom_toolchain.errors import ToolchainError

    try:
        health.check_library()
    except ToolchainError as error:
        return _Finding("Library", "broken", str(error))
    return _Finding("Library", "found", str(layout.library()))


def _gpus() -> _Finding:
    from mxloom_toolchain import health
    from mxloom_toolchain.errors import UnavailableError

    try:
        return _Finding("GPUs", "found", str(health.count_gpus()))
    except UnavailableError as error:
        return _Finding("GPUs", "missing", str(error))


def _language(language: Language) -> _Finding:
    if toolchain := language.find():
        return _Finding(language.title, "found", f"{toolchain.version}, {toolchain.program}")
    advice = f"needs {language.requirement}"
    if language.packages:
        advice += "; `mxloom run` and `mxloom conform` fetch it from conda-forge"
    return _Finding(language.title, "missing", advice)


def _oracle() -> _Finding:
    from mxloom_toolchain import oracle

    if found := oracle.find():
        return _Finding("MXNet 1.9.1", "found", str(found.python))
    return _Finding("MXNet 1.9.1", "missing", "only tests compare with it; `make test` installs it")
