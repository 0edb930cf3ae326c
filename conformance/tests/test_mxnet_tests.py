"""`mxloom mxnet-tests`, on a source tree that is made up here."""

import json
import re
import subprocess
import sys

import pytest

from mxloom_conformance.upstream.expectations import (
    FOLDER,
    Expectations,
    ExpectationsError,
    read_reasons,
)
from mxloom_conformance.upstream.running import Outcome

TESTS = """
import os
import mxnet as mx

def test_passes():
    assert mx.nd.ones(2).sum().asscalar() == 2

def test_fails():
    assert mx.nd.ones(2).sum().asscalar() == 3

def test_crashes():
    os.abort()

def test_still_runs():
    pass
"""


@pytest.mark.slow
def test_a_failure_or_a_crash_fails_the_run_and_costs_no_other_test(
    tmp_path, skipping_if_unavailable
):
    folder = tmp_path / "tests/python/unittest"
    folder.mkdir(parents=True)
    (folder / "test_made_up.py").write_text(TESTS)
    command = [sys.executable, "-m", "mxloom_cli", "mxnet-tests", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "| test_made_up | 4 | 2 | 50% |")
    assert "test_made_up.test_fails failed" in done.stdout


def test_an_expected_failure_must_fail(tmp_path):
    for name, text in (
        ("recorded/test_x.json", json.dumps({"passed": ["a", "b", "c"]})),
        ("expected_failures/test_x.txt", "a b gone: because\n"),
    ):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    outcomes = {"a": Outcome("failed", ""), "b": Outcome("passed", ""), "c": Outcome("passed", "")}
    assert list(dict(Expectations.of("test_x", tmp_path).surprises(outcomes))) == ["b", "gone"]


def test_an_expected_failure_needs_a_reason(tmp_path):
    (tmp_path / "list.txt").write_text("# A comment.\ntest_a\n")
    with pytest.raises(ExpectationsError, match=r"list\.txt:2"):
        read_reasons(tmp_path / "list.txt")


def test_the_manual_has_the_table_of_the_expectations():
    page = (FOLDER.parents[2] / "docs/mxnet-tests.md").read_text()
    rows = re.findall(r"\| (test_\w+) \| (\d+) \| (\d+) \|", page)
    known = [Expectations.of(path.stem) for path in sorted((FOLDER / "recorded").glob("*.json"))]
    assert [(file, int(tests), int(passed)) for file, tests, passed in rows] == [
        (each.file, len(each.mxnet_passes), len(each.mxnet_passes) - len(each.failures))
        for each in known
        if each.mxnet_passes
    ]
