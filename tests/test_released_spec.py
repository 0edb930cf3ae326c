"""No change may break a program, or a spec, that was written for the last release."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RELEASE = "290e738"
ROOT = Path(__file__).parents[1]


def git(*arguments):
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True, text=True)


@pytest.fixture(autouse=True)
def history():
    """A full clone that lacks the release is a failure, and no reason to skip."""
    if not (ROOT / ".git").exists():
        pytest.skip("no git history to compare with: this is a source archive")
    is_shallow = git("rev-parse", "--is-shallow-repository").stdout.strip() == "true"
    if is_shallow and git("cat-file", "-e", RELEASE).returncode:
        pytest.skip("no git history to compare with: run `git fetch --unshallow`")


def diff(*arguments):
    command = [sys.executable, "-m", "mxloom_cli", "diff", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("spec", ["spec", "examples/pantry/spec"])
def test_a_spec_keeps_the_promises_of_the_last_release(spec):
    done = diff(RELEASE, "--spec", ROOT / spec)
    assert done.returncode == 0, done.stdout + done.stderr
    # Today's loader must read all of the released spec.
    assert "in the earlier spec" not in done.stderr


def test_a_changed_default_would_be_noticed(tmp_path):
    git("clone", "--quiet", "--shared", "--no-checkout", ".", tmp_path).check_returncode()
    file = shutil.copytree(ROOT / "spec", tmp_path / "spec") / "kvstore.yaml"
    file.write_text(file.read_text().replace("priority: int = 0", "priority: int = 1"))
    done = diff(RELEASE, "--spec", file.parent)
    assert (done.returncode, "BREAKS" in done.stdout) == (1, True), done.stderr
