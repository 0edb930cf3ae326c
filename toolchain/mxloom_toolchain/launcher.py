"""Starts commands as the ranks of one MPI job on this machine, and says which of them failed."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 1.0
"""For mpiexec to pass on a failed rank's last output."""
_STOP_SECONDS = 5.0
_THREAD_COUNTS = ("MXLOOM_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_LOOPBACK = "127.0.0.1"
_SIGNALLED = 128


@dataclass(frozen=True)
class Failure:
    rank: int | None
    """None if only mpiexec knows."""
    status: int
    cause: str


def mpiexec() -> Path:
    """The one that the extra `mpi` installs, or else the site's."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    if not (found := shutil.which("mpiexec", path=path)) or not find_spec("mpi4py"):
        raise UnavailableError(
            "a job of several ranks needs MPI, which `pip install 'mxloom[mpi]'` brings"
        )
    # Unlike MPICH's usual launcher, this one listens on no port.
    forking = Path(found).with_name("mpiexec.gforker")
    return forking if forking.exists() else Path(found)


class Job:
    def __init__(self, process: subprocess.Popen[bytes], folder: Path, size: int) -> None:
        self._process, self._folder, self._size = process, folder, size

    def wait(self) -> Failure | None:
        """Until all ranks have ended, or the job cannot succeed any more."""
        while not self._ends_within(_POLL_SECONDS):
            if failure := self._failure():
                self._ends_within(_GRACE_SECONDS)
                return failure
        if (failure := self._failure()) or not (status := self._process.returncode):
            return failure
        return Failure(None, max(status, 1), f"mpiexec ended with status {status}")

    def stop(self) -> None:
        """Not every mpiexec reaches the ranks behind their shells, so they are killed here."""
        ended = self._ended()
        for rank in (each for each in range(self._size) if each not in ended):
            with contextlib.suppress(OSError, ValueError):
                os.kill(int((self._folder / f"{rank}.pid").read_text()), signal.SIGKILL)
        self._process.terminate()
        if not self._ends_within(_STOP_SECONDS):
            self._process.kill()
            self._process.wait()

    def _ends_within(self, seconds: float) -> bool:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        return self._process.returncode is not None

    def _ended(self) -> dict[int, int]:
        """The ranks' statuses, in the order of their ends."""
        lines = re.findall(r"(\d+) (\d+)\n", (self._folder / "ended").read_text())
        return {int(rank): int(status) for rank, status in lines}

    def _failure(self) -> Failure | None:
        ended = self._ended()
        for rank, status in ended.items():
            if status - _SIGNALLED in signal.valid_signals():
                number = status - _SIGNALLED
                cause = f"was killed by signal {number} ({signal.strsignal(number)})"
                return Failure(rank, status, cause)
            if status:
                return Failure(rank, status, f"exited with status {status}")
        joined = {rank for rank in range(self._size) if (self._folder / f"{rank}.joined").exists()}
        if joined and (absent := ended.keys() - joined):
            cause = "ended without creating a distributed store, for which the others wait"
            return Failure(min(absent), 1, cause)
        return None


@contextlib.contextmanager
def started(commands: Sequence[Command], output: IO[bytes] | None = None) -> Iterator[Job]:
    """One command for each rank. With `output`, the job writes there and reads nothing."""
    program = mpiexec()
    argv = [str(program)]
    if program.name == "mpiexec" and program.with_name("hydra_pmi_proxy").exists():
        # Even inside a batch system's allocation, and whatever the host's name resolves to.
        argv += ["-launcher", "fork", "-hosts", _LOOPBACK, "-localhost", _LOOPBACK]
    with tempfile.TemporaryDirectory(prefix="mxloom-job-") as name:
        folder = Path(name)
        (folder / "ended").touch()
        for rank, command in enumerate(commands):
            script = folder / f"{rank}.sh"
            script.write_bytes(os.fsencode(_script(rank, command, folder, len(commands))))
            argv += [":"] * bool(rank) + ["-n", "1", "/bin/sh", str(script)]
        stdin = subprocess.DEVNULL if output else None
        process = subprocess.Popen(argv, stdin=stdin, stdout=output, stderr=output)
        job = Job(process, folder, len(commands))
        try:
            yield job
        finally:
            job.stop()


def _script(rank: int, command: Command, folder: Path, size: int) -> str:
    """It adds to what mpiexec puts in the environment, and outlives the rank to note its status."""
    env = {**_defaults(size), **command.env, "_MXLOOM_JOINED": str(folder / f"{rank}.joined")}
    own = [f"{name}={value}" for name, value in env.items() if os.environ.get(name) != value]
    noting_pid = ("/bin/sh", "-c", 'echo $$ >"$0"; exec "$@"', str(folder / f"{rank}.pid"))
    run = shlex.join(["env", *own, *noting_pid, *command.argv])
    enter = f"cd {shlex.quote(str(command.cwd))} && " if command.cwd else ""
    ended = shlex.quote(str(folder / "ended"))
    note = f'status=$?\necho "{rank} $status" >>{ended}\nexit $status'
    # MPICH stops a job with SIGQUIT, which would leave the shell's core file behind.
    return f"trap : QUIT\n{enter}{run}\n{note}\n"


def _defaults(size: int) -> dict[str, str]:
    cores = len(os.sched_getaffinity(0))
    settings = dict.fromkeys(_THREAD_COUNTS, str(max(1, cores // size)))
    # On one machine, MPICH's network modules have no use for a network.
    settings |= {"UCX_TLS": "self,sm", "FI_TCP_IFACE": "lo", "FI_SOCKETS_IFACE": "lo"}
    # A rank that spins may keep the one that it waits for from running, above all on few cores.
    throttle, polls = "MPIR_CVAR_CH4_PROGRESS_THROTTLE", 256 if size > cores else 4096
    return settings | {throttle: "1", f"{throttle}_NO_PROGRESS_COUNT": str(polls)}
