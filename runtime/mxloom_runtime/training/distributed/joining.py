"""Joins the job that a launcher started, once, and leaves it when the process exits."""

from __future__ import annotations

import functools
import importlib
import os
import sys
import threading
from typing import Any

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.training.distributed import journal, launchers, process
from mxloom_runtime.training.distributed.mpi import MpiRanks
from mxloom_runtime.training.distributed.ranks import Ranks

_lock = threading.Lock()


def join() -> Ranks:
    with _lock:
        return _joined()


@functools.cache
def _joined() -> Ranks:
    if not launchers.may_have_several_ranks():
        return Ranks()
    with process.keeping_signal_handlers():
        try:
            mpi = _import_mpi()
            started_here = not mpi.Is_initialized()
            conflicting = launchers.variables_to_hide(mpi) if started_here else []
        except MXNetError:
            if launchers.claims_one_rank():
                return Ranks()
            raise
        # From here on, this rank waits for those that have not joined.
        journal.note("joined")
        if started_here:
            with launchers.hiding(conflicting):
                mpi.Init_thread(mpi.THREAD_MULTIPLE)
    launchers.require_claimed_size(mpi)
    ranks = MpiRanks(mpi)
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
        # Finalizing waits for every rank.
        if ranks.lost is not None:
            _keep_from_finalizing(started_here)
        elif started_here:
            mpi.Finalize()
        return
    journal.note("failing")
    os.write(2, f"mxloom: rank {ranks.rank} of {ranks.size} {failure}\n".encode())
    # A launcher ends the job when a rank exits without finalizing. Unlike an abort, that lets the
    # host flush its buffers.
    _keep_from_finalizing(started_here)


def _keep_from_finalizing(started_here: bool) -> None:
    """Stops mpi4py from calling MPI_Finalize at exit, which it does unless it is told to abort."""
    if not started_here:
        importlib.import_module("mpi4py.run").set_abort_status(1)
