"""Runs each program twice, with only its import changed, and compares all that it shows."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from mxloom_toolchain.command import Command

PROGRAMS = Path(__file__).with_name("programs")
RUNNER = Path(__file__).with_name("run_program.py")


def assert_same(ours, theirs, where):
    if isinstance(theirs, dict) and "values" in theirs:
        assert isinstance(ours, dict), where
        assert (ours["dtype"], ours["shape"]) == (theirs["dtype"], theirs["shape"]), where
        tolerance = 2e-3 if theirs["dtype"] == "float16" else 1e-4
        np.testing.assert_allclose(ours["values"], theirs["values"], tolerance, 2e-6, err_msg=where)
    elif isinstance(theirs, list):
        assert isinstance(ours, list) and len(ours) == len(theirs), f"{where}: {ours} != {theirs}"
        for position, pair in enumerate(zip(ours, theirs, strict=True)):
            assert_same(*pair, f"{where}[{position}]")
    elif isinstance(theirs, float):
        assert ours == pytest.approx(theirs, rel=1e-4, abs=1e-7, nan_ok=True), where
    else:
        assert ours == theirs, where


@pytest.mark.parametrize("program", sorted(path.stem for path in PROGRAMS.glob("*.py")))
def test_program(program, oracle_python, tmp_path):
    shown = {}
    for package, python, env in (
        ("mxloom", sys.executable, os.environ),
        ("mxnet", oracle_python.python, oracle_python.env),
    ):
        folder = tmp_path / package
        folder.mkdir()
        argv = (str(python), str(RUNNER), package, str(PROGRAMS / f"{program}.py"))
        Command(argv, env, folder).check(timeout=300)
        shown[package] = json.loads((folder / "shown.json").read_text())
    assert len(shown["mxloom"]) == len(shown["mxnet"]) > 5
    differences = []
    for (line, ours), (_, theirs) in zip(shown["mxloom"], shown["mxnet"], strict=True):
        try:
            assert_same(ours, theirs, f"{program}.py:{line}")
        except AssertionError as error:
            differences.append(f"{program}.py:{line}: {error}"[:600])
    assert not differences, "\n".join(differences)
