"""Reads the job from a launcher's environment variables, which an outer job may have set too."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mxloom_runtime.core.errors import MXNetError

_SIZES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")
_RANKS = ("PMI_RANK", "PMIX_RANK")
_WITHOUT_SIZE = ("PMI_PORT", "PMIX_RANK")
_ADVICE = (
    "Start the program with `mxloom launch` or that library's own mpiexec, or set MPI4PY_LIBMPI "
    "to the launcher's libmpi"
)


class Claim(NamedTuple):
    least_ranks: int
    variable: str


def largest_claim() -> Claim | None:
    claims = [
        Claim(int(value) + (name in _RANKS), name)
        for name in _SIZES + _RANKS
        if (value := os.environ.get(name, "")).isdecimal()
    ]
    return max(claims, key=lambda claim: claim.least_ranks, default=None)


def claims_one_rank() -> bool:
    claim = largest_claim()
    return bool(claim and claim.least_ranks == 1 and os.environ.keys() & _SIZES)


def may_have_several_ranks() -> bool:
    claim = largest_claim()
    return bool((claim and claim.least_ranks > 1) or os.environ.keys() & _WITHOUT_SIZE)


def require_claimed_size(mpi: Any) -> None:
    claim = largest_claim()
    if claim and claim.least_ranks > mpi.COMM_WORLD.Get_size() == 1:
        raise MXNetError(
            f"{claim.variable}={os.environ[claim.variable]} says that a launcher started several "
            f"ranks, but {mpi.get_vendor()[0]}, which mpi4py has loaded, sees a job of one. "
            f"{_ADVICE}. Unset the variable if it is left over from another job"
        )


def variables_to_hide(mpi: Any) -> list[str]:
    """MPICH aborts if it finds both PMI's and PMIx's, or those of a launcher that it cannot use."""
    if (vendor := mpi.get_vendor()[0]) != "MPICH":
        return []
    descriptor = os.environ.get("PMI_FD")
    if "PMI_PORT" in os.environ or (descriptor and Path("/dev/fd", descriptor).is_socket()):
        return _starting_with("PMIX_")
    if os.environ.keys() & {"PMIX_RANK", "PMIX_NAMESPACE"}:
        if hasattr(ctypes.CDLL(mpi.__file__), "PMIx_Init"):
            return _starting_with("PMI_")
        raise MXNetError(
            f"the launcher uses PMIx, but the {vendor} that mpi4py has loaded does not. {_ADVICE}"
        )
    if descriptor:
        raise MXNetError(
            f"PMI_FD={descriptor} is no connection to a launcher. A process that a rank has "
            "started cannot join the job; start it without the PMI_ variables to let it work alone"
        )
    return []


def _starting_with(prefix: str) -> list[str]:
    return [name for name in os.environ if name.startswith(prefix)]


@contextmanager
def hiding(variables: list[str]) -> Iterator[None]:
    hidden = {name: os.environ.pop(name) for name in variables}
    try:
        yield
    finally:
        os.environ.update(hidden)
