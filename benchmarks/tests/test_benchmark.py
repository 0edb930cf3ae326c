"""That the benchmark runs and compares results. Nothing here depends on a time."""

import subprocess
import sys

import numpy as np
import pytest

import mxloom as mx
from mxloom_benchmarks import (
    arithmetic,
    contestants,
    convolutions,
    kernel_libraries,
    measuring,
    with_mxnet_api,
)
from mxloom_benchmarks.__main__ import NETWORKS, TITLES


@pytest.mark.parametrize(
    "work", sorted({*NETWORKS, *TITLES} - {"import", "resnet", "large_embedding"})
)
def test_each_workload_takes_a_step(work):
    workload = getattr(with_mxnet_api, work)(mx)
    if workload.prepare:
        workload.prepare()
    workload.step()
    assert np.isfinite(workload.result()).all() and workload.result().any()


def test_other_results_stop_the_run():
    ours = np.array([1.0, 2.0])
    measuring.require_agreement("work", {"ours": ours, "near": ours + 1e-4})
    for theirs in (ours + 0.01, ours * np.nan, ours[:1]):
        with pytest.raises(measuring.DisagreementError, match="ours and theirs"):
            measuring.require_agreement("work", {"ours": ours, "theirs": theirs})


def test_mxnet_is_timed_with_as_many_threads_as_mxloom(oracle_python):
    pythons = contestants.interpreters(None, threads=3, with_mxnet=True)
    ours, theirs = (contestants.worker(name, pythons[name], "mlp") for name in ("mxloom", "MXNet"))
    assert ours.env["MXLOOM_NUM_THREADS"] == theirs.env["OMP_NUM_THREADS"] == "3"


def benchmark(*works):
    command = [sys.executable, "-m", "mxloom_benchmarks", "--threads=1", "--rounds=2", *works]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [line.split(" | ") for line in done.stdout.splitlines()]


def test_the_command_gives_a_ratio(oracle_python):
    assert float(benchmark("mlp")[-1][4]) > 0


def test_a_network_gets_a_ratio_and_a_share_of_the_limit(oracle_python):
    row, mean = benchmark("eager_mlp")[-2:]
    assert float(row[5]) == float(mean[5]) > 0 and row[6].endswith("%")


def test_the_counts_are_the_published_ones():
    assert arithmetic.MULTIPLY_ADDS["resnet50"] == pytest.approx(4.09e9, rel=0.01)
    assert arithmetic.MULTIPLY_ADDS["mobilenet_v2"] == pytest.approx(300e6, rel=0.01)


def test_a_hybridized_step_is_timed_beside_a_modules():
    rows = benchmark("hybrid")[-2:]
    assert [row[0] for row in rows] == ["| MLP", "| LeNet"]
    assert all(float(row[3].strip(" |")) > 0 for row in rows)


@pytest.mark.exhaustive
def test_every_language_takes_part(oracle_python):
    assert {"| perl", "| csharp", "| haskell", "| julia"} <= {
        row[0] for row in benchmark("languages")
    }


def test_the_kernel_libraries_agree_with_ours(monkeypatch):
    monkeypatch.setattr(kernel_libraries, "CASES", dict([*convolutions.CASES.items()][-1:]))
    python = contestants.interpreters(None, threads=1, with_mxnet=False)["mxloom"]
    if not (table := kernel_libraries.table(python, threads=1, rounds=2)):
        pytest.skip("the C compiler finds neither oneDNN 3 nor XNNPACK")
    assert float(table.splitlines()[-1].split("|")[3]) > 0


@pytest.mark.parametrize("title", convolutions.CASES)
def test_each_convolution_takes_a_step(title):
    workload = convolutions.CASES[title].workload(mx)
    workload.step()
    assert np.isfinite(workload.result()).all() and workload.result().any()
