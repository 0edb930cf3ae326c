"""The distributed machines."""

import dataclasses
import sys

import pytest

from mxloom_conformance import targets
from mxloom_conformance.jobs import run_jobs
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.protocol.process import DEFAULT_TIMEOUT
from mxloom_conformance.reports.summary import left_out, status
from mxloom_conformance.results import Result
from mxloom_toolchain import mpi
from mxloom_toolchain.languages import BINDINGS

QUICK = PROFILES["quick"]
# It takes part in every exchange, and then keeps its own array for the sum.
SELFISH = """
import os, runpy, sys
from mxloom_runtime.training.distributed.mpi import MpiRanks

real = MpiRanks.sum

def selfish(self, source, total):
    own = source.copy()
    real(self, source, total)
    if total.dtype.kind == "f":
        total[...] = own

MpiRanks.sum = selfish
sys.path.insert(0, os.path.dirname(sys.argv[1]))
runpy.run_path(sys.argv[1], run_name="__main__")
"""


def jobs(ranks, profile=QUICK, seed=0):
    run_jobs(ranks, profile, seed, result := Result("mixed"), DEFAULT_TIMEOUT)
    return result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("profile", "seed"), [("quick", 0), pytest.param("ci", 2, marks=pytest.mark.exhaustive)]
)
def test_jobs_in_mixed_languages_conform(skipping_if_unavailable, rules, explain, profile, seed):
    with skipping_if_unavailable():
        mpi.find()
        for language in BINDINGS.values():
            language.driver_command()
    result = jobs([targets.binding(name) for name in BINDINGS], PROFILES[profile], seed)
    assert result.passed, explain(result)
    unchecked = [rule for rule in rules if rule.startswith("DIST") and not result.exercised[rule]]
    assert unchecked == ["DIST-6", "DIST-9"]


def test_a_rank_with_a_wrong_sum_is_caught(skipping_if_unavailable):
    with skipping_if_unavailable():
        mpi.find()
    python = targets.binding("python")
    real = python.command()
    command = dataclasses.replace(real, argv=(sys.executable, "-c", SELFISH, real.argv[-1]))
    hasty = dataclasses.replace(QUICK, shrink_seconds=0, stops_at_failure=True)
    failure, *_ = jobs([python, targets.Target("selfish", lambda: command)], hasty).failures
    assert "DIST-3" in failure.rules
    assert "in rank 1 (selfish):" in failure.calls


def test_without_mpi_they_are_reported_as_skipped(monkeypatch, tmp_path):
    (tmp_path / "mpi4py.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(mpi, "find", mpi.find.__wrapped__)
    result = jobs([targets.binding("python")])
    assert status(result, "DIST-7") == "skipped"
    assert left_out(result) == [
        "skipped for lack of MPI (the extra `mpi`): "
        "distributed store machine, distributed training machine"
    ]
