"""Drivers that run as the ranks of one MPI job, each with its own input and output."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from mxloom_conformance.protocol.process import DriverError
from mxloom_conformance.protocol.session import Session
from mxloom_toolchain import launcher
from mxloom_toolchain.command import Command

# mpiexec owns the ranks' streams, so each driver is reached through two named pipes.
_RANK = 'input=$1 output=$2; shift 2; exec "$@" <"$input" >"$output"'
_RELAY = 'exec 3<&0; cat <&3 >"$1" & exec cat "$2"'
_OUTPUT_TAIL = 4000


@dataclasses.dataclass(frozen=True)
class Drivers:
    job: launcher.Job
    sessions: Sequence[Session]
    """In the order of their ranks. One that is lost cannot be started again."""
    log: Path

    def output(self) -> str:
        return self.log.read_text(errors="replace")[-_OUTPUT_TAIL:].strip()


@contextlib.contextmanager
def started(commands: Sequence[Command], timeout: float) -> Iterator[Drivers]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mxloom-")))
        ranks, relays = [], []
        for rank, command in enumerate(commands):
            pipes = [str(folder / f"{rank}.{end}") for end in ("in", "out")]
            for pipe in pipes:
                os.mkfifo(pipe)
            argv = ("sh", "-c", _RANK, "sh", *pipes, *command.argv)
            ranks.append(dataclasses.replace(command, argv=argv))
            relays.append(Command(("sh", "-c", _RELAY, "sh", *pipes), dict(os.environ)))
        log = stack.enter_context((folder / "log").open("wb"))
        sessions: list[Session] = []
        drivers = Drivers(
            stack.enter_context(launcher.started(ranks, log)), sessions, folder / "log"
        )
        try:
            for relay in relays:
                sessions.append(stack.enter_context(contextlib.closing(Session(relay, timeout))))
            yield drivers
        except DriverError as error:
            error.stderr = drivers.output()
            raise
