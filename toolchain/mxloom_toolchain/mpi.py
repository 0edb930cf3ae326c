"""Finds the mpiexec that fits mpi4py's library, and sets it up for a job on this machine."""

from __future__ import annotations

import functools
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import UnavailableError

_LOOPBACK = "127.0.0.1"
_OPEN_MPI = "Open MPI"
# In a process of its own, because loading MPI installs signal handlers.
_PROBE = """
import mpi4py
mpi4py.rc(initialize=False, finalize=False)
from mpi4py import MPI
print(MPI.get_vendor()[0], open("/proc/self/maps").read(), sep="\\n")
"""
_OF_AN_OUTER_JOB = re.compile(
    "PMI_|PMIX_(?!MCA_|INSTALL_PREFIX|PREFIX)|PRTE_LAUNCHED|HYDI_|MV2_COMM_WORLD_|_MXLOOM_(JOURNAL|RANK)"
    "|OMPI_(?!MCA_|ALLOW_RUN_AS_ROOT)|OMPI_MCA_(ess|orte_(?!tmpdir)|pmix|initial_wdir|num_procs)"
    "|MPI_(LOCALNRANKS|LOCALRANKID|APPNUM|UNIVERSE_SIZE)|SLURM_STEP_NUM_TASKS"
)
_OF_A_BATCH_SYSTEM = ("SLURM_", "PBS_", "LSB_", "SGE_")


def without_outer_job(env: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in env.items() if not _OF_AN_OUTER_JOB.match(name)}


@dataclass(frozen=True)
class Mpi:
    vendor: str
    mpiexec: Path

    def command(self, size: int) -> Command:
        """The mpiexec command, before the ranks' arguments.

        Ranks run locally, over shared memory.
        """
        # Under a batch scheduler, mpiexec would spread the ranks over the allocated machines.
        inherited = without_outer_job(os.environ).items()
        env = {name: value for name, value in inherited if not name.startswith(_OF_A_BATCH_SYSTEM)}
        options: list[str] = []
        if self.vendor == _OPEN_MPI:
            # It would refuse more ranks than cores, and bind all threads of a rank to one core.
            options = ["--oversubscribe", "--bind-to", "none"]
        elif "hydra" in self.mpiexec.resolve().name or self.mpiexec.name == "mpiexec":
            options = ["-launcher", "fork", "-hosts", _LOOPBACK, "-localhost", _LOOPBACK]
        return Command((str(self.mpiexec), *options), self._settings(size) | env)

    def _settings(self, size: int) -> dict[str, str]:
        settings = {"UCX_TLS": "self,sm", "FI_TCP_IFACE": "lo", "FI_SOCKETS_IFACE": "lo"}
        if self.vendor == _OPEN_MPI:
            # Version 4 reads the `orte` setting, and version 5 the `prte` one.
            return settings | {
                "OMPI_MCA_pml": "ob1",
                "OMPI_MCA_btl": "^tcp,ofi,openib,uct,usnic",
                "OMPI_MCA_orte_allowed_exit_without_sync": "1",
                "PRTE_MCA_prte_allowed_exit_without_sync": "1",
            }
        # A busy-waiting rank can starve the rank that it waits for, especially on few cores.
        polls = 256 if size > len(os.sched_getaffinity(0)) else 4096
        throttle = "MPIR_CVAR_CH4_PROGRESS_THROTTLE"
        return settings | {throttle: "1", f"{throttle}_NO_PROGRESS_COUNT": str(polls)}


@functools.cache
def find() -> Mpi:
    done = Command((sys.executable, "-c", _PROBE), without_outer_job(os.environ)).capture()
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise UnavailableError(
            f"a job of several ranks needs MPI, which `pip install 'mxloom[mpi]'` brings: {cause}"
        )
    vendor, _, maps = done.stdout.partition("\n")
    libraries = re.findall(r"(/.*)/libmpi[^/\n]*\.so", maps)
    own = [str(Path(folder).parent / "bin") for folder in libraries[:1]]
    folders = [*own, sysconfig.get_path("scripts"), *os.get_exec_path()]
    # Debian has a name for each library's. MPICH's forking one listens on no port.
    kinds = ["openmpi"] if vendor == _OPEN_MPI else ["gforker", "hydra", "mpich"]
    for folder in folders:
        for name in (*(f"mpiexec.{kind}" for kind in kinds), "mpiexec"):
            found = shutil.which(name, path=folder)
            if found and _is_open_mpis(Path(found)) == (vendor == _OPEN_MPI):
                return Mpi(vendor, Path(found))
    raise UnavailableError(f"mpi4py loads {vendor}, whose mpiexec is not on PATH")


def _is_open_mpis(mpiexec: Path) -> bool:
    if mpiexec.suffix:
        return mpiexec.suffix == ".openmpi"
    done = Command((str(mpiexec), "--version"), without_outer_job(os.environ)).capture()
    return bool(re.search("Open ?(MPI|RTE)", done.stdout + done.stderr))
