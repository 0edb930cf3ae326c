"""Every damaged input loads or is refused clearly, within a cap on time and memory."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

FUZZER = Path(__file__).parent / "fuzzing/fuzz.py"
QUICK_INPUTS = {
    "params": 1000,
    "symbol": 1000,
    "states": 200,
    "idx": 500,
    "csv": 1000,
    "records": 500,
    "libsvm": 300,
    "spec": 150,
    "protocol": 400,
}


def fuzz(*arguments):
    done = subprocess.run([sys.executable, FUZZER, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.match(r"[1-9]\d* loaded, [1-9]\d* refused, 0 faults", done.stdout)


@pytest.mark.parametrize("reader", QUICK_INPUTS)
def test_seeded_damage(reader, tmp_path):
    fuzz(reader, tmp_path, f"--inputs={QUICK_INPUTS[reader]}")


@pytest.mark.exhaustive
@pytest.mark.parametrize("reader", QUICK_INPUTS)
def test_ten_minutes_guided_by_coverage(reader, tmp_path):
    pytest.importorskip("atheris", reason="install the extra `fuzz`")
    fuzz(reader, tmp_path, "--seconds=600")
