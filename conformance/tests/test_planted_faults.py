"""`mxloom conform --planted-faults`."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from rich.console import Console

from mxloom_conformance.planted import report
from mxloom_conformance.planted.catalog import PLACES, Fault, FaultError, load_faults
from mxloom_conformance.planted.trials import Trial, run_trial
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.results import Failure
from mxloom_toolchain.languages import BINDINGS

MANUAL = Path(__file__).parents[2] / "docs" / "planted-faults.md"
FAULT = "a:\n  title: A\n  file: training/kvstore/store.py\n  find: rank = 0\n  replace: rank = 1\n"


@pytest.fixture(scope="module")
def faults():
    return load_faults()


def conform(folder, *arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "mxloom_cli", "conform", *arguments],
        cwd=folder,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )


def attempt(fault, scratch):
    return run_trial(Trial(fault.language, fault), PROFILES["ci"], 0, 120, scratch)


def test_every_fault_still_applies(faults):
    counts = Counter(fault.place for fault in faults.values())
    assert counts.total() >= 40
    assert min(counts[place] for place in PLACES) >= 3


def test_the_manual_shows_a_fault_as_it_is(faults, tmp_path):
    (tmp_path / "runtime.yaml").write_text(
        re.search(r"(?s)```yaml\n(.*?)```", MANUAL.read_text())[1]
    )
    (shown,) = load_faults(tmp_path).values()
    assert replace(shown, origin="") == replace(faults[shown.name], origin="")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (FAULT.replace("rank = 0", "no such text"), "runtime.yaml:1: .* occurs 0 times"),
        (FAULT.replace("rank = 0", "self"), r"occurs \d\d+ times in .*store.py"),
        (FAULT.replace("store.py", "absent.py"), "cannot read .*absent.py"),
        (FAULT.replace("kvstore", "../kvstore"), "is not inside"),
        (FAULT.replace("rank = 1", "rank = 0"), "changes nothing"),
        (FAULT.replace("rank = 1", "rank = ("), "is not Python"),
        (FAULT + "b: {title: B}", "runtime.yaml:6: a fault has four texts"),
        ("- a", "runtime.yaml:1: the file is no mapping"),
        ("a: [", "runtime.yaml"),
    ],
)
def test_a_mistake_is_reported_with_its_place(tmp_path, text, complaint):
    (tmp_path / "runtime.yaml").write_text(text)
    with pytest.raises(FaultError, match=complaint):
        load_faults(tmp_path)


def test_the_manuals_example_catches_its_faults_and_leaves_nothing(tmp_path):
    example = re.search(r"(?m)^mxloom conform (.*--fault .*)", MANUAL.read_text())[1]
    (tmp_path / "tmp").mkdir()
    folders = {"TMPDIR": str(tmp_path / "tmp"), "MXLOOM_CACHE": str(tmp_path / "cache")}
    done = conform(tmp_path, *shlex.split(example), **folders)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Caught 2 of 2 faults" in done.stdout
    document = json.loads((tmp_path / "faults.json").read_text())
    assert [control["status"] for control in document["controls"]] == ["passed"]
    assert all(fault["failure"]["rules"] and fault["calls"] for fault in document["faults"])
    shutil.rmtree(tmp_path / "cache" / "hypothesis")
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["cache", "faults.json", "tmp"]


@pytest.mark.slow
def test_a_compiled_copy_has_its_fault(faults, tmp_path, skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS["perl"].toolchain()
    trial = attempt(faults["perl-integer-through-double"], tmp_path)
    assert trial.status == "caught", trial.not_run
    assert "HOST-4" in trial.failure.rules


def test_a_copy_that_does_not_start_is_not_caught(tmp_path):
    fault = Fault("a", "runtime", "A", "abi/entry.py", "import importlib", "import absent", "")
    trial = attempt(fault, tmp_path)
    assert (trial.status, trial.as_intended) == ("not run", False)
    assert "absent" in trial.not_run


def test_a_missed_fault_or_a_failed_control_is_no_success(faults, rules):
    fault, failure = faults["push-averages"], Failure("a check", ("KV-3",), "[red]the cause")
    control, caught = Trial("python", None), Trial("python", fault, failure)
    for trials, shown in [
        ([control, Trial("python", fault)], fault.title),
        ([Trial("python", None, failure), caught], "[red]the cause"),
    ]:
        console = Console(record=True)
        report.print_trials(trials, rules, console)
        assert shown in console.export_text()
        assert not json.loads(report.as_json(trials, "ci", 0))["passed"]
    assert json.loads(report.as_json([control, caught], "ci", 0))["passed"]


def test_a_language_that_cannot_run_fails_the_command(tmp_path):
    done = conform(tmp_path, "--fault", "push-averages", MXLOOM_LIBRARY=str(tmp_path / "absent"))
    assert done.returncode == 1
    assert "push-averages: not run" in done.stdout


def test_no_worker_outlives_a_killed_command(tmp_path):
    command = [sys.executable, "-m", "mxloom_cli", "conform", "--fault", "push-averages"]
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        while not any(tmp_path.glob("mxloom-faults-*/*")):
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
        # The workers share this pipe, so it ends only when the last of them has.
        process.communicate(timeout=60)


@pytest.mark.parametrize(
    "arguments",
    [("--fault", "push"), ("--planted-faults", "--driver", "x"), ("--known-failures", "x")],
)
def test_bad_options_are_refused_before_anything_runs(tmp_path, arguments):
    done = conform(tmp_path, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Invalid value" in done.stderr


@pytest.mark.exhaustive
def test_every_fault_is_caught(language, tmp_path):
    done = conform(tmp_path, "--planted-faults", "--language", language.name)
    assert done.returncode == 0, done.stdout + done.stderr
