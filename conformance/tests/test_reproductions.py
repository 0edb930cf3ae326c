"""A failure is a short program that fails, and a stored sequence that replays."""

import dataclasses
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from mxloom_conformance import runner, targets
from mxloom_conformance.handover import run_together
from mxloom_conformance.planted.catalog import load_faults
from mxloom_conformance.planted.copies import driver_on_copy
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.reports import files
from mxloom_conformance.reports.summary import Report
from mxloom_conformance.reproduction import stored
from mxloom_conformance.reproduction.publishing import publish
from mxloom_conformance.reproduction.sequence import all_calls
from mxloom_conformance.scenarios import Scenario

MANUAL = (Path(__file__).parents[2] / "docs" / "failures.md").read_text()
PATIENT = dataclasses.replace(PROFILES["quick"], shrink_seconds=0, cut_seconds=600)


def mxloom(folder, *arguments):
    command = [sys.executable, "-m", "mxloom_cli", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def pushing(expected):
    def script(check):
        api, call = check.api, check.session.call
        call("nd.ones", shape=[4])
        store, out = api.make("kvstore.create"), api.array([[0, 0, 0], [0, 0, 0]])
        call("KVStore.init", store, key=3, value=out)
        pushed = api.array([[1, 2, 3], [4, 5, 6]])
        call("KVStore.push", store, key=3, value=[pushed, pushed])
        call("KVStore.pull", store, key=3, out=out)
        check.close("the stored value", out, expected)

    return script


SUMS = pushing([[2, 4, 6], [8, 10, 12]])


@pytest.fixture
def failing(monkeypatch, rules, tmp_path):
    """Runs one script as the whole suite, and gives the result, whose failure is stored."""

    def run(target, script, name="pushes are summed"):
        monkeypatch.setattr(runner, "SCENARIOS", [Scenario(name, ("KV-3",), script)])
        result = runner.run_target(target, PATIENT, 0, parts=["scenarios"])
        publish([result], rules, tmp_path / "failures")
        assert len(result.failures) == 1
        return result

    return run


def test_a_reproduction_runs_and_fails_in_its_language(language, failing, tmp_path):
    # A wrong expectation fails in a sound binding as a right one does in a faulty binding.
    result = failing(targets.binding(language.name), pushing([[2, 4, 6], [8, 10, 13]]))
    sequence, program = result.failures[0].reproduction.files
    assert (program.suffix, program.stem) == (language.suffix, f"{language.name}_pushes_are_summed")
    assert len(all_calls(stored.load(sequence).sequence.calls)) == 7
    for fact in ("KV-3, Pushes are summed", "Expected: [[2., 4., 6.], [8., 10., 13.]]", "12.]]"):
        assert fact in program.read_text()
    done = mxloom(tmp_path, "run", program)
    assert done.returncode == 1, done.stderr
    assert re.fullmatch(r"expected: .*13.*\nactual: .*12.*\n0 of 1 as expected\n", done.stdout)
    done = mxloom(tmp_path, "conform", "--replay", program)
    assert done.returncode == 1
    assert f"on {language.name}: failed KV-3" in done.stdout


def test_the_manuals_failure_lasts_as_long_as_its_fault(failing, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    faulty = driver_on_copy("python", load_faults()["push-averages"], copy)
    result = failing(targets.Target("python", lambda: faulty), SUMS)
    program = result.failures[0].reproduction.files[1]
    assert program.read_text().startswith(re.search(r"(?s)```python\n(.*?)```", MANUAL)[1])
    on_copy = dataclasses.replace(faulty, argv=(sys.executable, str(program))).capture()
    assert (on_copy.returncode, on_copy.stderr) == (1, "")
    (tmp_path / "failures").rename(tmp_path / "mxloom-failures")
    for command in re.search(r"(?s)```sh\n(.*?)```", MANUAL)[1].splitlines():
        done = mxloom(tmp_path, *shlex.split(command, comments=True)[1:])
        assert done.returncode == 0, done.stdout + done.stderr
        assert re.search("1 of 1 as expected|: passed", done.stdout)


@pytest.mark.parametrize(
    ("fault", "script", "actual"),
    [
        ("push_loses_an_array", SUMS, "expected: [[1., 2., 3.]"),
        ("crashes_in_push", SUMS, "killed by signal 9"),
        (
            "errors_lose_their_kind",
            lambda check: check.refuses("type", "kvstore.create", name=5),
            "an error of kind error",
        ),
    ],
)
def test_another_drivers_failure_is_replayed(spoiled, failing, tmp_path, fault, script, actual):
    (failure,) = failing(spoiled(fault), script).failures
    assert failure.reproduction.witness == "python"
    assert failure.unreproduced == "the target is not one of the bindings"
    replay = ("conform", "--replay", tmp_path / "failures")
    done = mxloom(tmp_path, *replay, "--driver", shlex.join(spoiled(fault).command().argv))
    assert done.returncode == 1
    assert actual in done.stdout
    assert mxloom(tmp_path, *replay, "--language", "python").returncode == 0


def test_a_failure_after_a_hand_over_carries_the_saved_files(spoiled):
    lossy = dataclasses.replace(spoiled("trainer_states_are_not_loaded"), name="lossy")
    pair = [targets.binding("python"), lossy]
    (failure,) = run_together(pair, PROFILES["quick"], seed=0, parts=["pairs"]).failures
    assert (failure.reproduction.target, failure.reproduction.witness) == ("lossy", "python")
    assert "states" in failure.reproduction.sequence.files


def test_reports_hold_the_program_and_no_file_is_overwritten(spoiled, failing, rules, tmp_path):
    target = dataclasses.replace(spoiled("push_loses_an_array"), name="python")
    result = failing(target, SUMS, "</pre><script>")
    reproduction = result.failures[0].reproduction
    report = Report("quick", 0, rules, [result])
    page = files.as_html(report)
    assert "<script" not in page
    assert set(re.findall(r'href="#(.*?)"', page)) == set(re.findall(r' id="(.*?)"', page)) != set()
    assert unquote(re.search(r'href="data:[^,]*,(.*?)"', page)[1]) == reproduction.program
    junit = ElementTree.fromstring(files.as_junit(report))
    assert reproduction.program in junit.find(".//failure").text
    (failure,) = json.loads(files.as_json(report))["results"][0]["failures"]
    assert failure["reproduction"]["files"] == list(map(str, reproduction.files))

    reproduction.files[1].write_text("edited")
    publish([result], rules, tmp_path / "failures")
    assert reproduction.files[1].read_text() == "edited"
    assert result.failures[0].reproduction.files[1].name == "python_pre_script_2.py"


CALL = {"function": "cpu", "expectation": {"kind": "success"}}
SOUND = {"format": 1, "target": "python", "calls": [CALL]}


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("{", "is not JSON"),
        ({**SOUND, "format": 2}, r"at \$.format"),
        ({**SOUND, "calls": [{"function": 1}]}, r"at \$.calls\[0\].function"),
        ({**SOUND, "calls": [{"function": "cpu"}]}, "checks nothing"),
        ({**SOUND, "files": {"../outside": "00"}}, r"at \$.files"),
        ({**SOUND, "calls": [{**CALL, "args": {"a": {"file": "a/../../b"}}}]}, "args.a.file"),
        ({**SOUND, "calls": [{**CALL, "expectation": {"kind": "close"}}]}, ".value. is a required"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, content, complaint):
    (tmp_path / "a.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(stored.StoredFailureError, match=f"a.json.*{complaint}"):
        stored.load(tmp_path / "a.json")


@pytest.mark.parametrize(
    ("document", "arguments"),
    [
        (None, ["."]),
        (None, ["a.json"]),
        ([], ["a.json"]),
        ({**SOUND, "target": "driver"}, ["a.json"]),
        (SOUND, ["a.json", "--html", "r.html"]),
    ],
)
def test_bad_replays_are_refused_before_anything_runs(tmp_path, document, arguments):
    if document is not None:
        (tmp_path / "a.json").write_text(json.dumps(document))
    done = mxloom(tmp_path, "conform", "--replay", *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Invalid value" in done.stderr
