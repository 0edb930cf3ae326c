"""`mxloom conform`."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mxloom_cli import terminal
from mxloom_cli.spec_options import ProjectFolder

if TYPE_CHECKING:
    from mxloom_conformance.reports.summary import Report
    from mxloom_conformance.targets import Target


class LanguageName(StrEnum):
    PYTHON = "python"
    PERL = "perl"
    CSHARP = "csharp"
    HASKELL = "haskell"
    JULIA = "julia"


class ProfileName(StrEnum):
    QUICK = "quick"
    CI = "ci"
    DEEP = "deep"


class ContextName(StrEnum):
    CPU = "cpu"
    GPU = "gpu"


class TargetName(StrEnum):
    MXNET = "mxnet"
    LIBMXNET = "libmxnet"


def conform(
    language: Annotated[
        list[LanguageName] | None,
        typer.Option(help="A binding to test. May be repeated. By default, all five."),
    ] = None,
    project: ProjectFolder = None,
    complete: Annotated[
        bool,
        typer.Option("--complete", help="With --project, fail if the calls leave anything out."),
    ] = False,
    profile: Annotated[ProfileName, typer.Option(help="How many calls to generate.")] = (
        ProfileName.CI
    ),
    seed: Annotated[int, typer.Option(help="Another seed generates other calls.")] = 0,
    context: Annotated[
        ContextName, typer.Option(help="With gpu, the machines and operators run on GPU contexts.")
    ] = ContextName.CPU,
    target: Annotated[
        TargetName | None,
        typer.Option(help="Test Apache MXNet 1.9.1 itself, or its Python on mxloom's libmxnet."),
    ] = None,
    driver: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="Test a program that speaks the driver protocol."),
    ] = None,
    known_failures: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="A list of the checks that --driver is known to fail."),
    ] = None,
    planted_faults: Annotated[
        bool,
        typer.Option("--planted-faults", help="Test the suite itself, on copies that have faults."),
    ] = False,
    fault: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Plant only this fault. May be repeated."),
    ] = None,
    mutants: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Test the suite itself, on N random mutants of each stratum."
        ),
    ] = None,
    replay: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, metavar="PATH", help="Run only a stored failure, or a folder of them."
        ),
    ] = None,
    failures: Annotated[
        Path,
        typer.Option(file_okay=False, help="The folder for the failures' programs and sequences."),
    ] = Path("mxloom-failures"),
    timeout: Annotated[
        float,
        typer.Option(min=0.001, max=86400, help="Seconds allowed for one call."),
    ] = 120,
    json: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a JSON report.")] = None,
    junit: Annotated[Path | None, typer.Option(dir_okay=False, help="Write JUnit XML.")] = None,
    html: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a web page.")] = None,
) -> None:
    """Check the bindings against the rules, with generated sequences of calls."""
    from rich.console import Console

    from mxloom_conformance.known_failures import KnownFailuresError, excuse, read_known_failures
    from mxloom_conformance.parallel import run_targets
    from mxloom_conformance.profiles import PROFILES
    from mxloom_conformance.reports import files
    from mxloom_conformance.reports.summary import Report
    from mxloom_conformance.reports.terminal import print_report
    from mxloom_conformance.reproduction.publishing import publish
    from mxloom_conformance.rules import RuleFileError, load_rules
    from mxloom_toolchain.project import Project

    outputs = [(json, files.as_json), (junit, files.as_junit), (html, files.as_html)]
    for path, _ in outputs:
        if path and not path.parent.is_dir():
            raise typer.BadParameter(f"cannot write {path}: there is no folder {path.parent}")
    if project and not Project.at(project).is_own:
        from mxloom_cli.conform_project import check_project

        modes: dict[str, object] = {
            "--target": target,
            "--driver": driver,
            "--replay": replay or None,
        }
        modes |= {"--planted-faults": planted_faults or None, "--fault": fault or None}
        modes |= {"--mutants": mutants, "--known-failures": known_failures}
        _refuse("--project", {**modes, "--context": context is ContextName.GPU or None})
        names = [name.value for name in dict.fromkeys(language or LanguageName)]
        _conclude(check_project(project, names, profile, seed, timeout, complete), outputs)
        return
    if complete:
        raise typer.BadParameter("it needs --project", param_hint="--complete")
    try:
        rules = load_rules()
    except RuleFileError as error:
        terminal.complain(str(error))
        raise typer.Exit(1) from error
    if known_failures and driver is None:
        raise typer.BadParameter("it needs --driver", param_hint="--known-failures")
    try:
        known = read_known_failures(known_failures, rules) if known_failures else []
    except KnownFailuresError as error:
        raise typer.BadParameter(str(error), param_hint="--known-failures") from error
    on_gpus = context is ContextName.GPU
    if replay:
        from mxloom_cli.replay import replay_failures

        reports = {"--json": json, "--junit": junit, "--html": html}
        others: dict[str, object] = {
            "--planted-faults": planted_faults or None,
            "--fault": fault or None,
        }
        others |= {"--mutants": mutants}
        _refuse(
            "--replay",
            {**reports, **others, "--known-failures": known_failures, "--context": on_gpus or None},
        )
        chosen = language or target or driver is not None
        replay_failures(
            replay, _choose_targets(language or [], target, driver) if chosen else [], timeout
        )
        return
    unused = {"--target": target, "--driver": driver, "--junit": junit, "--html": html}
    if mutants:
        from mxloom_cli.mutants import measure

        planted = {"--planted-faults": planted_faults or None, "--fault": fault or None}
        _refuse("--mutants", {**unused, **planted, "--context": on_gpus or None})
        languages = [name.value for name in dict.fromkeys(language or LanguageName)]
        measure(languages, mutants, profile=profile, seed=seed, timeout=timeout, json=json)
        return
    if planted_faults or fault:
        from mxloom_cli.planted_faults import try_faults

        _refuse("planted faults", {**unused, "--context": on_gpus or None})
        try_faults(
            fault or (),
            language or (),
            rules,
            profile=profile,
            seed=seed,
            timeout=timeout,
            json=json,
        )
        return
    targets = _choose_targets(language or [], target, driver)

    with contextlib.ExitStack() as stack:
        spinners = {each.name: stack.enter_context(contextlib.ExitStack()) for each in targets}
        for name, spinner in spinners.items():
            spinner.enter_context(terminal.working(f"Checking {name}"))
        results = run_targets(
            targets,
            PROFILES[profile],
            seed,
            timeout=timeout,
            finished=lambda result: spinners[result.target].close(),
            on_gpus=on_gpus,
        )

    for result in results:
        if result.target == "driver":
            excuse(result, known)
    try:
        publish(results, rules, failures)
    except OSError as error:
        terminal.complain(f"cannot write the failures into {failures}: {error.strerror}")
    report = Report(profile, seed, rules, results, context)
    print_report(report, Console())
    _conclude(report, outputs)


def _conclude(
    report: Report, outputs: Iterable[tuple[Path | None, Callable[[Report], str]]]
) -> None:
    for path, render in outputs:
        try:
            if path:
                path.write_text(render(report), encoding="utf-8")
        except OSError as error:
            terminal.complain(f"cannot write {path}: {error.strerror}")
            raise typer.Exit(1) from error
    if not all(result.passed for result in report.results):
        raise typer.Exit(1)


def _refuse(mode: str, options: Mapping[str, object]) -> None:
    for option, value in options.items():
        if value is not None:
            raise typer.BadParameter(f"it does not go with {mode}", param_hint=option)


def _choose_targets(
    languages: list[LanguageName], target: TargetName | None, driver: str | None
) -> list[Target]:
    from mxloom_conformance import targets

    makers = {TargetName.MXNET: targets.mxnet, TargetName.LIBMXNET: targets.mxnet_on_libmxnet}
    others = [makers[target]()] if target else []
    if driver is not None:
        try:
            arguments = shlex.split(driver)
        except ValueError as error:
            raise typer.BadParameter(str(error), param_hint="--driver") from error
        if not arguments:
            raise typer.BadParameter("the command is empty", param_hint="--driver")
        others.append(targets.program(arguments))
    if not languages and not others:
        languages = list(LanguageName)
    return [targets.binding(name.value) for name in dict.fromkeys(languages)] + others
