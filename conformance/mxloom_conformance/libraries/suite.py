"""One whole run of the suite on a library."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from mxloom_conformance.libraries import rules
from mxloom_conformance.libraries.planning import Findings, make_plan
from mxloom_conformance.libraries.running import check_binding, check_library
from mxloom_conformance.libraries.subject import Subject
from mxloom_conformance.results import Result
from mxloom_conformance.workers import pool_for
from mxloom_generator.implementation import find_implementation
from mxloom_generator.model import Rule
from mxloom_toolchain import environment
from mxloom_toolchain.errors import ToolchainError
from mxloom_toolchain.languages import languages_of
from mxloom_toolchain.progress import working


@dataclass(frozen=True)
class Outcome:
    rules: dict[str, Rule]
    results: list[Result]
    """The library's own, and then each language's."""
    findings: Findings
    varying: list[str]


def run_suite(subject: Subject, languages: Sequence[str], complete: bool) -> Outcome:
    project, start = subject.project, time.monotonic()
    if not project.spec.is_dir() or subject.library.checksum != project.checksum:
        cause = "its spec has changed" if project.spec.is_dir() else "it has not been built"
        advice = f"run `mxloom build --spec DIR --out {subject.folder}`"
        raise ToolchainError(f"{project.name} cannot be checked, because {cause}: {advice}")
    environment.install(project, find_implementation(subject.spec, project.runtime))
    with working("Generating calls on the library"):
        plan, findings = make_plan(subject)
        results = {"": check_library(subject, plan, findings, complete)}
    results[""].seconds = time.monotonic() - start
    bindings, running = languages_of(subject.folder), {}
    with pool_for(len(languages)) as pool:
        # Each driver is built here, where that can be shown, while the earlier ones run.
        for name in languages:
            try:
                command = bindings[name].driver_command()
            except ToolchainError as error:
                results[name] = Result(name, not_run=str(error))
            else:
                running[name] = pool.submit(check_binding, subject, plan, name, command)
        for name, future in running.items():
            with working(f"Checking {name}"):
                results[name] = future.result()
    varying = sorted(
        {
            f"{key} of {cls}" if cls and not key.startswith(f"{cls}.") else key
            for key, cls in plan.varying
        }
    )
    ordered = [results[name] for name in ("", *languages)]
    return Outcome(rules.BUILT_IN | subject.checks.titles(), ordered, findings, varying)
