"""`mxloom conform --context gpu`."""

import json
import os
import subprocess
import sys

import pytest

from mxloom_conformance.gpus import GpuRun
from mxloom_conformance.machines import MACHINES
from mxloom_conformance.profiles import Profile
from mxloom_conformance.reports.summary import verdict, where_it_ran
from mxloom_conformance.runner import run_target
from mxloom_conformance.targets import binding

BRIEF = Profile(1, steps=2, shrink_seconds=0, cases=1, cut_seconds=0, stops_at_failure=True)


def test_without_a_gpu_it_gives_the_runtimes_reason_and_fails(tmp_path):
    env = {**os.environ, "CUDA_VISIBLE_DEVICES": "", "MXLOOM_EMULATED_GPUS": ""}
    options = ["--context=gpu", "--language=python", "--json=report.json"]
    command = [sys.executable, "-m", "mxloom_cli", "conform", *options]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert "python: could not run: gpu(0) is not available: " in done.stdout
    (result,) = json.loads((tmp_path / "report.json").read_text())["results"]
    assert not result["passed"] and result["contexts"] == {}
    assert "passed" not in {rule["status"] for rule in result["rules"].values()}


@pytest.mark.parametrize("part", ["operators", *MACHINES])
def test_a_binding_that_stays_on_the_host_fails(part, spoiled):
    result = run_target(spoiled("gpus_are_cpus"), BRIEF, 0, parts=[part], kind=GpuRun)
    (failure,) = result.failures
    assert (failure.expected, failure.actual) == ('"gpu"', '"cpu"')


@pytest.fixture
def with_gpus(gpu_settings, monkeypatch):
    for name, value in gpu_settings.items():
        monkeypatch.setenv(name, value)
    return gpu_settings["MXLOOM_EMULATED_GPUS"] != "0"


def check_report(result, emulated, rules):
    assert ("EMULATED" in verdict(result, rules)) == emulated
    for line in where_it_ran(result):
        assert " ran on gpu(0)" in line
        assert line.startswith("operators") or " on mixes of cpu(" in line


@pytest.mark.exhaustive  # The runtime's own tests run the same cases on a GPU.
def test_the_operators_pass_on_a_gpu(with_gpus, explain, rules):
    result = run_target(binding("python"), BRIEF, 0, parts=["operators"], kind=GpuRun)
    assert result.passed, explain(result)
    assert set(result.contexts) == {"operators"}
    check_report(result, with_gpus, rules)


@pytest.mark.parametrize("every", [False, pytest.param(True, marks=pytest.mark.exhaustive)])
def test_the_machines_pass_on_gpus_and_beside_cpus(every, language, with_gpus, explain, rules):
    # The GPU's code is the runtime's, so one machine shows that another binding reaches it.
    parts = list(MACHINES) if every or language.name == "python" else ["kvstore"]
    result = run_target(binding(language.name), BRIEF, 0, parts=parts, kind=GpuRun)
    assert result.passed, explain(result)
    assert set(result.contexts) == set(parts)
    check_report(result, with_gpus, rules)
