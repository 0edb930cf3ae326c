"""Starts commands as the ranks of one MPI job on this machine, and ends the job if one fails."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from mxloom_toolchain import mpi
from mxloom_toolchain.command import Command
from mxloom_toolchain.journal import Failure, Journal

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0
"""Time for ranks that fail together to write their errors, and for mpiexec to forward them."""
_STOP_SECONDS = 5.0
_THREAD_COUNTS = ("MXLOOM_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_KEEPER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("rank_keeper.py")))


class Job:
    def __init__(self, process: subprocess.Popen[bytes], journal: Path, size: int) -> None:
        self._process, self._journal, self._size = process, journal, size

    def wait(self) -> Failure | None:
        """Until all ranks have ended, or the job cannot succeed any more."""
        while not self._ends_within(_POLL_SECONDS):
            if Journal(self._journal).has_failed():
                self._ends_within(_GRACE_SECONDS)
                self._wait_for_suspect()
                break
        journal = Journal(self._journal)
        # Some mpiexecs count it as an error that a rank ended without finalizing.
        if (failure := journal.failure()) or len(journal.ended) == self._size:
            return failure
        status = self._process.returncode
        return Failure(None, max(status, 1), f"mpiexec ended with status {status}")

    def stop(self) -> None:
        """Kills the ranks directly, as some mpiexecs signal only the wrapper, `rank_keeper.py`."""
        killed = self._kill_ranks()
        if not self._ends_within(_GRACE_SECONDS):
            self._process.terminate()
        if not self._ends_within(_STOP_SECONDS):
            self._process.kill()
            self._process.wait()
        self._kill_ranks(killed)

    def _kill_ranks(self, but: Sequence[int] = ()) -> list[int]:
        journal = Journal(self._journal)
        started = journal.numbers("started")
        for rank in started.keys() - journal.ended.keys() - set(but):
            with contextlib.suppress(OSError):
                os.kill(started[rank], signal.SIGKILL)
        return list(started)

    def _wait_for_suspect(self) -> None:
        deadline = time.monotonic() + _STOP_SECONDS
        while time.monotonic() < deadline and not self._ends_within(_POLL_SECONDS):
            journal = Journal(self._journal)
            if journal.suspect() in (None, *journal.ended):
                return

    def _ends_within(self, seconds: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None


@contextlib.contextmanager
def started(commands: Sequence[Command], output: IO[bytes] | None = None) -> Iterator[Job]:
    """One command for each rank. With `output`, the job writes there and reads nothing."""
    size = len(commands)
    mpiexec = mpi.find().command(size)
    threads = dict.fromkeys(_THREAD_COUNTS, str(max(1, len(os.sched_getaffinity(0)) // size)))
    argv = list(mpiexec.argv)
    with tempfile.TemporaryDirectory(prefix="mxloom-job-") as folder:
        journal = Path(folder, "journal")
        journal.touch()
        for rank, command in enumerate(commands):
            # Pass only the differences. The rest is inherited from mpiexec, which may change it.
            added = dict(
                (threads | mpi.without_outer_job(command.env)).items() - mpiexec.env.items()
            )
            settings = Path(folder, f"{rank}.json")
            settings.write_text(json.dumps([command.argv, added, command.cwd], default=str))
            keeper = [*_KEEPER, *map(str, (journal, rank, size, settings))]
            argv += [":"] * bool(rank) + ["-n", "1", *keeper]
        stdin = subprocess.DEVNULL if output else None
        process = subprocess.Popen(argv, env=mpiexec.env, stdin=stdin, stdout=output, stderr=output)
        job = Job(process, journal, size)
        try:
            yield job
        finally:
            job.stop()
