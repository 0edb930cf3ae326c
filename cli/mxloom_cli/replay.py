"""`mxloom conform --replay`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import typer

from mxloom_conformance import targets
from mxloom_conformance.reports.summary import printable
from mxloom_conformance.reproduction import expectations, stored
from mxloom_conformance.reproduction.replay import Replay, Replayer
from mxloom_conformance.reproduction.sequence import nodes
from mxloom_toolchain.languages import BINDINGS


def replay_failures(
    paths: Iterable[Path], chosen: Sequence[targets.Target], timeout: float
) -> None:
    """Replays each failure on the chosen targets, or else on the target where it was found."""
    try:
        failures = [stored.load(file) for path in paths for file in _files(path)]
    except stored.StoredFailureError as error:
        raise typer.BadParameter(printable(str(error)), param_hint="--replay") from error
    plan = [(each, target) for each in failures for target in chosen or [_own_target(each)]]
    replayers: dict[str, Replayer] = {}
    passed = True
    with contextlib.ExitStack() as stack:
        for failure, target in plan:
            if target.name not in replayers:
                replayer = Replayer(target.command(), timeout)
                replayers[target.name] = stack.enter_context(contextlib.closing(replayer))
            replay = replayers[target.name].replay(failure.sequence)
            print(printable(f"{failure.path} on {target.name}: {_verdict(failure, replay)}"))
            passed &= replay.passed
    if not passed:
        raise typer.Exit(1)


def _files(path: Path) -> Iterator[Path]:
    """The stored failures at a path. A reproduction program means the JSON file beside it."""
    if not path.is_dir():
        is_program = any(path.suffix == language.suffix for language in BINDINGS.values())
        yield path.with_suffix(".json") if is_program else path
    elif found := sorted(path.glob("*.json")):
        yield from found
    else:
        raise stored.StoredFailureError(f"{path} holds no .json file")


def _own_target(failure: stored.StoredFailure) -> targets.Target:
    if failure.target in BINDINGS:
        return targets.binding(failure.target)
    if failure.target == "mxnet":
        return targets.mxnet()
    message = f"{failure.path} was found in another program; name it with --driver"
    raise typer.BadParameter(message, param_hint="--replay")


def _verdict(failure: stored.StoredFailure, replay: Replay) -> str:
    if replay.passed:
        return "passed"
    if replay.actual is None:
        lines = [f"did not reach its check: {replay.obstacle}"]
    else:
        expected = (node.expectation for node in nodes(failure.sequence.calls))
        lines = [
            f"failed {' '.join(failure.rules)}".strip(),
            *(f"  expected: {expectations.describe(each)}" for each in expected if each),
            f"  actual:   {replay.actual}",
        ]
    if replay.stderr:
        lines += ["The end of its standard error:", replay.stderr]
    return "\n".join(lines)
