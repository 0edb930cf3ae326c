"""No change to the spec may break a program that was written for the last release."""

import shutil
import subprocess
import sys
from pathlib import Path

SNAPSHOT = Path(__file__).parent / "stored/spec"


def diff(*options):
    command = [sys.executable, "-m", "mxloom_cli", "diff", SNAPSHOT, *options]
    return subprocess.run(command, capture_output=True, text=True)


def test_the_spec_keeps_the_promises_of_the_last_release():
    done = diff()
    assert done.returncode == 0, done.stdout + done.stderr
    # What today's loader cannot read in the snapshot would go unguarded.
    assert "in the earlier spec" not in done.stderr


def test_a_changed_default_would_be_noticed(tmp_path):
    file = shutil.copytree(SNAPSHOT, tmp_path / "spec") / "kvstore.yaml"
    file.write_text(file.read_text().replace("priority: int = 0", "priority: int = 1"))
    done = diff("--spec", file.parent)
    assert (done.returncode, "BREAKS" in done.stdout) == (1, True)
