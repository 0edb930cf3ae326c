"""`mxloom mxnet-tests`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mxloom_cli import terminal

if TYPE_CHECKING:
    from mxloom_conformance.upstream.expectations import Expectations
    from mxloom_conformance.upstream.running import Outcome


def mxnet_tests(
    tree: Annotated[Path, typer.Argument(help="The folder of MXNet 1.9.1's source.")],
    files: Annotated[
        list[str] | None, typer.Argument(help="Files such as test_module. By default, all.")
    ] = None,
    matching: Annotated[
        str, typer.Option("-k", metavar="EXPRESSION", help="Select tests, as pytest does.")
    ] = "",
    failed: Annotated[
        bool, typer.Option("--failed", help="Leave out what went as expected in earlier runs.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Leave out what earlier runs finished.")
    ] = False,
    record: Annotated[
        bool, typer.Option("--record", help="Run MXNet itself, and record what it passes.")
    ] = False,
    timeout: Annotated[
        float | None, typer.Option(min=1, help="Seconds for each test: 120, or 20 with --record.")
    ] = None,
    memory: Annotated[float, typer.Option(min=1, help="GiB of address space.")] = 6,
    brief: Annotated[bool, typer.Option("--brief", help="Show one line of each failure.")] = False,
) -> None:
    """Run MXNet's own Python unit tests, unchanged, on mxloom."""
    from mxloom_conformance.upstream import expectations, running

    paths = _test_files(tree.absolute() / "tests/python/unittest", files or [])
    try:
        expected = {path: expectations.Expectations.of(path.stem) for path in paths}
    except expectations.ExpectationsError as error:
        raise typer.BadParameter(str(error)) from error
    target = "mxnet" if record else "mxloom"
    python = running.interpreter(target)
    limits = running.Limits(timeout or (20 if record else 120), memory)
    rows, surprises = [], 0
    for path, known in expected.items():
        journal = running.Journal(target, path.stem)
        only = None if record else known.mxnet_passes
        earlier = journal.outcomes() if failed or resume else {}
        again = dict(known.surprises(earlier)) if failed else {}
        done = [test for test in earlier if test not in again]
        outcomes = {t: earlier[t] for t in done if only is None or t in only}
        if only is None or set(only) - set(done):
            with terminal.working(path.name):
                outcomes |= running.run_file(
                    python, path, journal, limits, only=only, done=done, matching=matching
                )
        if record:
            expectations.record(path.stem, journal.outcomes())
            known = expectations.Expectations.of(path.stem)
        else:
            if not matching:
                absent = running.Outcome("missing", "the file has no such test")
                outcomes = dict.fromkeys(only or (), absent) | outcomes
            surprises += show_surprises(known, outcomes, brief)
        if outcomes:
            rows.append((path.stem, len(outcomes), sum(o.passed for o in outcomes.values())))
    _show_table(rows)
    raise typer.Exit(bool(surprises))


def _test_files(folder: Path, names: list[str]) -> list[Path]:
    present = {path.stem: path for path in sorted(folder.glob("test_*.py"))}
    if not present:
        raise typer.BadParameter(f"{folder} has no tests; name the top of MXNet's source tree")
    stems = [name.removesuffix(".py") for name in names] or present
    for stem in stems:
        if stem not in present:
            raise typer.BadParameter(f"{folder} has no {stem}.py")
    return [present[stem] for stem in stems]


def show_surprises(known: Expectations, outcomes: Mapping[str, Outcome], brief: bool) -> int:
    surprises = list(known.surprises(outcomes))
    for test, account in surprises:
        first, *lines = account.splitlines()
        if brief:
            errors = [line for line in lines if line.startswith("E ") and line[1:].strip()]
            lines = [line[:240] for line in errors[:1] or lines[-1:]]
        print(*map(terminal.as_text, [f"{known.file}.{test} {first}", *lines]), sep="\n    ")
    return len(surprises)


def _show_table(rows: list[tuple[str, int, int]]) -> None:
    print("\n| File | Tests | Passed | Share |\n|---|---|---|---|")
    total = ("all", sum(row[1] for row in rows), sum(row[2] for row in rows))
    for name, tests, passed in [*rows, total] if len(rows) > 1 else rows:
        print(f"| {name} | {tests} | {passed} | {passed / tests:.0%} |")
