"""Runs several targets at once, each in a worker process."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from functools import partial

from mxloom_conformance.gpus import GpuRun
from mxloom_conformance.handover import TOGETHER, run_together
from mxloom_conformance.profiles import Profile
from mxloom_conformance.results import Result
from mxloom_conformance.runner import run_target
from mxloom_conformance.targets import Target
from mxloom_conformance.workers import pool_for, slowest_first
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import ToolchainError
from mxloom_toolchain.languages import BINDINGS


def run_targets(
    targets: Sequence[Target],
    profile: Profile,
    seed: int,
    *,
    timeout: float,
    finished: Callable[[Result], object],
    on_gpus: bool = False,
) -> list[Result]:
    """The results are in the order of `targets`. On CPUs, bindings are also tried together."""
    run = partial(run_target, timeout=timeout, kind=GpuRun if on_gpus else None)
    results: dict[str, Result] = {}
    has_own_tests = profile.has_own_tests and not on_gpus
    with pool_for(len(targets)) as pool:
        running, bindings = [], []
        # Builds happen here, where their progress can be shown, while earlier targets run.
        for target in sorted(targets, key=lambda each: slowest_first(each.name)):
            try:
                command = target.command()
                tests = target.tests() if target.tests and has_own_tests else None
            except ToolchainError as error:
                results[target.name] = Result(target.name, not_run=str(error))
                finished(results[target.name])
            else:
                built = dataclasses.replace(target, command=partial(_given, command))
                built = dataclasses.replace(built, tests=partial(_given, tests) if tests else None)
                running.append(pool.submit(run, built, profile, seed))
                bindings += [built] if target.name in BINDINGS else []
        if len(bindings) > 1 and not on_gpus:
            running.append(pool.submit(run_together, bindings, profile, seed, timeout=timeout))
        for future in as_completed(running):
            result = future.result()
            results[result.target] = result
            if result.target != TOGETHER:
                finished(result)
    names = [*(target.name for target in targets), TOGETHER]
    return [results[name] for name in names if name in results]


def _given(command: Command) -> Command:
    return command
