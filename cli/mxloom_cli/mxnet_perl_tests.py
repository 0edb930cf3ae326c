"""`mxloom mxnet-perl-tests`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.mxnet_tests import show_surprises


def mxnet_perl_tests(
    tree: Annotated[Path, typer.Argument(help="The folder of MXNet 1.9.1's source.")],
    files: Annotated[
        list[str] | None,
        typer.Argument(help="Such as test_module or examples/calculator. By default, all."),
    ] = None,
    libraries: Annotated[
        list[Path] | None,
        typer.Option(
            "--lib",
            exists=True,
            file_okay=False,
            help="A folder of modules, such as Hash::Ordered.",
        ),
    ] = None,
    timeout: Annotated[float, typer.Option(min=1, help="Seconds for each file.")] = 900,
    memory: Annotated[float, typer.Option(min=1, help="GiB of address space.")] = 6,
) -> None:
    """Run AI::MXNet's own tests and examples, renamed, on AI::MXLoom."""
    from mxloom_conformance.upstream import perl, running

    package = tree.absolute() / "perl-package/AI-MXNet"
    if not (present := perl.programs_in(package)):
        raise typer.BadParameter(f"{package} has no tests; name the top of MXNet's source tree")
    names = [name.removesuffix(".t").removesuffix(".pl") for name in files or present]
    for name in names:
        if name not in present:
            raise typer.BadParameter(f"{package} has no {name}")
    skipped, results, surprises = perl.skipped(), {}, 0
    for name in names:
        if name in skipped:
            results[name] = f"skipped: {skipped[name]}"
            continue
        with terminal.working(name):
            outcomes = perl.run(present[name], running.Limits(timeout, memory), libraries or ())
        surprises += show_surprises(present[name].expectations(list(outcomes)), outcomes, False)
        passed = sum(outcome.passed for outcome in outcomes.values())
        results[name] = "passes" if passed == len(outcomes) else f"{passed} of {len(outcomes)} pass"
    print("\n| File | Result |\n|---|---|")
    for name, result in results.items():
        print(f"| {terminal.as_text(name)} | {result} |")
    ran = [result for name, result in results.items() if name not in skipped]
    print(f"\n{ran.count('passes')} of the {len(ran)} files that ran pass whole.")
    raise typer.Exit(bool(surprises))
