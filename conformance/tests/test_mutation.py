"""`mxloom conform --mutants`, on real drivers."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from rich.console import Console

from mxloom_conformance import runner
from mxloom_conformance.mutation import report, watchdog
from mxloom_conformance.mutation.dialects import BY_SUFFIX
from mxloom_conformance.mutation.mutants import Kind
from mxloom_conformance.mutation.population import describe
from mxloom_conformance.mutation.trials import Status, try_mutants
from mxloom_conformance.planted.catalog import folder_of
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.protocol.process import DriverError, DriverProcess
from mxloom_conformance.scenarios import Scenario
from mxloom_toolchain.command import Command
from mxloom_toolchain.languages import BINDINGS

pytest.importorskip("tree_sitter")

MANUAL = Path(__file__).parents[2] / "docs" / "mutants.md"
HELLO = '{"type": "hello", "protocol": 1, "language": "x", "capabilities": []}'


def mutant(place, file, kind, original, after=""):
    """The first such mutant, from the first place where the file says `after`."""
    source = (folder_of(place) / file).read_bytes()
    found = next(
        each
        for each in BY_SUFFIX[Path(file).suffix].mutations(source)
        if each.kind is kind
        and each.start >= source.index(after.encode())
        and re.match(original, source[each.start : each.end].decode())
    )
    return describe(place, "some", file, found)


def store_adds_up(check):
    store, array = check.api.make("kvstore.create"), check.api.array([1, 2])
    check.session.call("KVStore.init", store, key=1, value=array)
    check.session.call("KVStore.push", store, key=1, value=[array, array], priority=1)
    check.session.call("KVStore.pull", store, key=1, out=array)
    check.close("the sum", array, [2, 4])
    check.refuses(None, "sym.FullyConnected", num_hidden=-1)
    check.equal("the type", check.session.call("KVStore.type", store), "local")


@pytest.fixture
def attempt(monkeypatch):
    monkeypatch.setattr(runner, "SCENARIOS", [Scenario("a sum", ("KV-3",), store_adds_up)])

    def statuses(language, expected):
        trial = try_mutants(language, list(expected), PROFILES["ci"], 120, ["scenarios"])
        assert (trial.not_run, trial.broken) == (None, [])
        assert {str(v.mutant): v.status for v in trial.verdicts} == {
            str(each): status for each, status in expected.items()
        }
        return trial

    return statuses


def test_each_mutant_gets_its_verdict_and_the_reports_show_it(attempt):
    api = ("python", "_api/kvstore.py")
    trial = attempt(
        "python",
        {
            mutant(*api, Kind.SWAP_ARGUMENTS, "key, value", "KVStore.push"): Status.KILLED,
            mutant(*api, Kind.DROP_ARGUMENT, "priority", "KVStore.push"): Status.SURVIVED,
            mutant(*api, Kind.SKIP_STATEMENT, "call..KVStore.barrier"): Status.UNREACHED,
            # This one runs once, as its module is loaded.
            mutant(*api, Kind.CHANGE_CONSTANT, r"\d{6}"): Status.KILLED,
            # This one changes no result, but keeps each of them in memory.
            mutant("python", "_support/calls.py", Kind.SKIP_FREE, "library"): Status.KILLED,
        },
    )
    trial.sizes = {"python": {"some": 50}}
    report.print_trials([trial], console := Console(record=True))
    text = console.export_text()
    assert re.search(r"survived: python: _api/kvstore.py:\d+: drop an argument: priority", text)
    assert re.search(r"some +50 +3 +1 +1 +0 +0 +60.0%", text)
    document = json.loads(report.as_json([trial], "ci", 0))
    assert document["scores"]["python"]["score"] == pytest.approx(0.6)
    assert "KVStore.push" in document["mutants"][0]["failure"]


@pytest.mark.slow
def test_a_mutant_that_does_not_compile_is_invalid(attempt, skipping_if_unavailable):
    with skipping_if_unavailable():
        BINDINGS["perl"].toolchain()
    table = ("perl", "lib/AI/MXLoom/Internal/Signatures/Kvstore.pm")
    attempt(
        "perl",
        {
            mutant("perl", "native/values.h", Kind.SWAP_ARGUMENTS, r"\(AV \*\)"): Status.INVALID,
            mutant(*table, Kind.SWAP_ARGUMENTS, "'key", "KVStore.push"): Status.KILLED,
        },
    )


@pytest.mark.parametrize(
    ("limit", "value", "program"),
    [
        ("RESIDENT_BYTES", 50 << 20, "kept = b'x' * (100 << 20); all(iter(time.time, 0))"),
        ("CHECK_SECONDS", 0, "all(iter(time.time, 0))"),
        ("IDLE_SECONDS", 0.3, "pass"),
    ],
)
def test_a_driver_is_ended_at_a_limit(monkeypatch, limit, value, program):
    monkeypatch.setattr(watchdog, limit, value)
    script = f"import time; print({HELLO!r}, flush=True); {program}; time.sleep(60)"
    process = DriverProcess(Command((sys.executable, "-c", script), {}), 30)
    with (
        watchdog.limited(lambda: process),
        pytest.raises(DriverError, match="killed by signal 9"),
    ):
        process.exchange({})


def conform(folder, *arguments):
    command = [sys.executable, "-m", "mxloom_cli", "conform", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("others", [("--mutants", "0"), ("--mutants", "1", "--planted-faults")])
def test_bad_options_are_refused_before_anything_runs(tmp_path, others):
    done = conform(tmp_path, *others)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Invalid value" in done.stderr


@pytest.mark.exhaustive
def test_the_manuals_example_kills_most_generated_mutants(language, tmp_path):
    example = re.search(r"(?m)^mxloom conform (.*)", MANUAL.read_text())[1]
    done = conform(tmp_path, *shlex.split(example.replace("perl", language.name)))
    assert done.returncode == 0, done.stdout + done.stderr
    scores = json.loads((tmp_path / "mutants.json").read_text())["scores"]
    assert scores[language.name]["strata"]["generated"]["score"] > 0.8
    assert [file.name for file in tmp_path.iterdir()] == ["mutants.json"]
