"""Compares all that each program shows with what it showed on MXNet.

To record a new or changed program, run `run_program.py recorded NAME` with MXNet's Python.
"""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mxloom as mx

RUNNER = Path(__file__).with_name("run_program.py")
runner = SimpleNamespace(**runpy.run_path(str(RUNNER)))


def assert_same(ours, theirs):
    if isinstance(theirs, dict) and "error" in theirs:
        assert isinstance(ours, dict) and theirs["error"][0] in ours.get("error", ()), theirs
    elif isinstance(theirs, dict):
        assert isinstance(ours, dict) and "values" in ours, f"{ours} != {theirs}"
        kinds = [(each["dtype"], each["shape"]) for each in (ours, theirs)]
        assert kinds[0] == kinds[1], kinds
        tolerance = 2e-3 if theirs["dtype"] == "float16" else 1e-4
        np.testing.assert_allclose(ours["values"], theirs["values"], tolerance, 2e-6)
    elif isinstance(theirs, list):
        assert isinstance(ours, list) and len(ours) == len(theirs), f"{ours} != {theirs}"
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(theirs, float):
        assert ours == pytest.approx(theirs, rel=1e-4, abs=1e-7, nan_ok=True), (ours, theirs)
    else:
        assert ours == theirs, f"{ours!r} != {theirs!r}"


def differences(shown, recording):
    recorded = list(map(json.loads, recording.splitlines()))
    assert len(shown) == len(recorded) > 5
    for (place, ours), theirs in zip(shown, recorded, strict=True):
        try:
            assert_same(ours, theirs)
        except AssertionError as error:
            yield f"{place}: {error}"[:600]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", runner.PROGRAMS)
def test_program(name):
    shown = runner.run(mx, runner.PROGRAMS[name])
    found = list(differences(shown, runner.recording_of(name).read_text()))
    assert not found, "\n".join(found)


@pytest.mark.exhaustive
@pytest.mark.parametrize("name", runner.PROGRAMS)
def test_the_recording_is_what_mxnet_shows(name, oracle_python, tmp_path):
    oracle_python.command(RUNNER, tmp_path, name).check(timeout=300)
    lines = (tmp_path / f"{name}.jsonl").read_text().splitlines()
    shown = [(f"result {number}", json.loads(line)) for number, line in enumerate(lines, 1)]
    assert not list(differences(shown, runner.recording_of(name).read_text()))
