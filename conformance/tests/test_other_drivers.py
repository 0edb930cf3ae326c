"""Other people's drivers: what they declare, and what they are known to fail."""

import json
import os
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from mxloom_conformance import runner, targets
from mxloom_conformance.known_failures import KnownFailuresError, excuse, read_known_failures
from mxloom_conformance.profiles import PROFILES
from mxloom_conformance.reports.summary import status
from mxloom_conformance.results import Failure, Result
from mxloom_conformance.runner import run_target

MANUAL = (Path(__file__).parents[2] / "docs" / "writing-a-driver.md").read_text()
DRIVER, COMMAND, SKIPPED, KNOWN = re.findall(r"(?s)```\w+\n(.*?)```", MANUAL)


def conform(folder, *arguments):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        [sys.executable, "-m", "mxloom_cli", *arguments],
        cwd=folder,
        env={**os.environ, "PATH": path},
        capture_output=True,
        text=True,
    )


def run_driver(source):
    target = targets.program([sys.executable, "-c", source])
    return run_target(target, replace(PROFILES["quick"], cut_seconds=0), 0, parts=["scenarios"])


def test_the_manuals_driver_passes_and_the_rest_is_skipped(tmp_path):
    (tmp_path / "driver.py").write_text(DRIVER)
    done = conform(tmp_path, *shlex.split(COMMAND)[1:], "--junit", "r.xml", "--html", "r.html")
    assert done.returncode == 0, done.stdout + done.stderr
    assert SKIPPED in done.stdout
    (result,) = json.loads((tmp_path / "report.json").read_text())["results"]
    assert result["rules"]["KV-1"]["status"] == "passed"
    assert result["rules"]["TR-6"] == {"status": "skipped", "exercised": 0}
    assert result["skipped"]["trainer machine"]
    junit = ElementTree.parse(tmp_path / "r.xml")
    assert junit.find(".//testcase[@name='TR-6']/skipped").get("message") == "skipped"
    assert ">skipped<" in (tmp_path / "r.html").read_text()


def test_the_manuals_known_failures_are_excused(tmp_path, rules, explain):
    result = run_driver(re.sub(r"KINDS = .*", "KINDS = {}", DRIVER))
    (tmp_path / "known").write_text(KNOWN)
    assert status(result, "KV-7") == "failed"
    excuse(result, read_known_failures(tmp_path / "known", rules))
    assert result.passed, explain(result)
    assert status(result, "KV-7") == "known failure"


def test_the_command_fails_for_an_entry_that_passes(tmp_path):
    (tmp_path / "driver.py").write_text(DRIVER)
    (tmp_path / "known").write_text(KNOWN)
    done = conform(tmp_path, *shlex.split(COMMAND)[1:], "--known-failures", "known")
    assert done.returncode == 1
    assert "known:3: 'keys have one kind' passed; remove the entry" in done.stdout


def test_a_star_declares_a_whole_class(monkeypatch):
    # The small driver would crash on the methods that it then declares but lacks.
    chosen = [each for each in runner.SCENARIOS if each.name == "stores are independent"]
    monkeypatch.setattr(runner, "SCENARIOS", chosen)
    result = run_driver(DRIVER.replace("list(FUNCTIONS)", '["kvstore.*", "nd.array", "KVStore.*"]'))
    assert "stores are independent" in result.checks - result.skipped.keys()
    assert not any(key.startswith("KVStore.") for keys in result.skipped.values() for key in keys)


def test_a_driver_that_serves_nothing_does_not_pass():
    result = run_driver(DRIVER.replace("list(FUNCTIONS)", "[]"))
    assert "no rule" in result.not_run


def test_malformed_functions_are_refused():
    (failure,) = run_driver(DRIVER.replace("list(FUNCTIONS)", '"cpu"')).failures
    assert "functions are not a list of keys" in failure.cause


@pytest.mark.parametrize(
    ("text", "complaints"),
    [
        ("bad # why", []),
        ("\nbad : KV-3\n", []),
        ("", ["wrong sum"]),
        ("bad: KV-4", ["wrong sum", ":1: 'bad' failed, but not in KV-4"]),
        ("bad\ngood", [":2: 'good' passed"]),
        ("bad\ncut", [":2: 'cut' did not fail in the part that was not skipped"]),
        ("bad\nbda", [":2: 'bda' matches no check"]),
    ],
)
def test_the_list_must_be_exact(tmp_path, rules, text, complaints):
    result = Result("driver", failures=[Failure("bad", ("KV-3",), "wrong sum")])
    for check, lacked in {"bad": [], "good": [], "cut": ["scopes"]}.items():
        result.note(check, lacked)
    (tmp_path / "known").write_text(text)
    excuse(result, read_known_failures(tmp_path / "known", rules))
    for complaint, failure in zip(complaints, result.failures, strict=True):
        assert complaint in failure.cause


def test_a_driver_that_does_not_start_is_never_excused(tmp_path, rules):
    result = run_driver("pass")
    (tmp_path / "known").write_text("driver")
    excuse(result, read_known_failures(tmp_path / "known", rules))
    assert [failure.check for failure in result.failures] == ["driver"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [(None, "cannot read"), (b"\xff", "not UTF-8"), (b"\na: KV-99", "known:2: there is no rule")],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, rules, content, complaint):
    if content:
        (tmp_path / "known").write_bytes(content)
    with pytest.raises(KnownFailuresError, match=complaint):
        read_known_failures(tmp_path / "known", rules)
