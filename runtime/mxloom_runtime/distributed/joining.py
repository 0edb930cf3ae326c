"""Joins the job that a launcher started, once, and leaves it when the process exits."""

from __future__ import annotations

import functools
import importlib
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from mxloom_runtime.distributed import process
from mxloom_runtime.distributed.mpi import MpiRanks
from mxloom_runtime.distributed.ranks import Ranks
from mxloom_runtime.errors import MXNetError

_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_SIGNS_OF_A_LAUNCHER = (*_SIZES, "PMI_RANK", "PMI_PORT", "PMIX_RANK")
_lock = threading.Lock()


def join() -> Ranks:
    with _lock:
        return _joined()


@functools.cache
def _joined() -> Ranks:
    sizes = (os.environ.get(name, "") for name in _SIZES)
    launched = next((int(size) for size in sizes if size.isdecimal()), None)
    if launched == 1 or not any(name in os.environ for name in _SIGNS_OF_A_LAUNCHER):
        return Ranks()
    # By this file, `mxloom launch` knows that a rank waits for those that have not joined.
    if marker := os.environ.get("_MXLOOM_JOINED"):
        with suppress(OSError):
            Path(marker).touch()
    with process.keeping_signal_handlers():
        mpi = _import_mpi()
        if started_here := not mpi.Is_initialized():
            mpi.Init_thread(mpi.THREAD_SERIALIZED)
    ranks = MpiRanks(mpi)
    if launched and launched > ranks.size == 1:
        raise MXNetError(
            f"the launcher started {launched} ranks, but MPI sees a job of one. mpi4py must use "
            f"the launcher's own MPI library, and has loaded {mpi.get_vendor()[0]}"
        )
    process.at_exit(functools.partial(_leave, mpi, ranks, started_here))
    return ranks


def _import_mpi() -> Any:
    try:
        if "mpi4py.MPI" not in sys.modules:
            importlib.import_module("mpi4py").rc(initialize=False, finalize=False)
        return importlib.import_module("mpi4py.MPI")
    except (ImportError, RuntimeError) as error:
        raise MXNetError(
            f"a job of several ranks needs MPI, which `pip install 'mxloom[mpi]'` brings: {error}"
        ) from None


def _leave(mpi: Any, ranks: MpiRanks, started_here: bool, failure: str | None) -> None:
    if mpi.Is_finalized():
        return
    if not failure and (ranks.interrupted or not ranks.lock.acquire(timeout=1)):
        failure = "exited in the middle of an exchange"
    if not failure:
        ranks.leave()
        if started_here:
            mpi.Finalize()
        return
    os.write(2, f"mxloom: rank {ranks.rank} of {ranks.size} {failure}\n".encode())
    # A launcher ends the job when a rank exits without finalizing. Unlike an abort, that lets the
    # host write what it has buffered. But mpi4py would finalize what it has started.
    if not started_here:
        importlib.import_module("mpi4py.run").set_abort_status(1)
