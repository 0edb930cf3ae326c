"""CI cannot pass by skipping."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
WAYS_TO_SKIP = {
    "call": "def test(): pytest.skip({reason!r})",
    "marker": "@pytest.mark.skip({reason!r})\ndef test(): pass",
    "fixture": "@pytest.fixture\ndef tool(): pytest.skip({reason!r})\ndef test(tool): pass",
    "module": "pytest.skip({reason!r}, allow_module_level=True)",
}


@pytest.mark.parametrize("way", WAYS_TO_SKIP)
@pytest.mark.parametrize(
    ("reason", "passes"), [("Julia needs 1.12", False), ("no published models in here", True)]
)
def test_only_an_expected_skip_passes(way, reason, passes, tmp_path):
    shutil.copy(ROOT / ".ci/no_skipping.py", tmp_path)
    (tmp_path / "test_a.py").write_text("def test(): pass")
    (tmp_path / "test_b.py").write_text("import pytest\n" + WAYS_TO_SKIP[way].format(reason=reason))
    command = [sys.executable, "-m", "pytest", "-p", "no_skipping", "--disable-plugin-autoload"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode == 0) == passes, done.stdout
    assert (f"CI does not accept this skip: {reason}" in done.stdout) != passes
