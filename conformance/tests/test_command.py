"""`mxloom conform` and its reports."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "conformance.md"


def conform(folder, *arguments, **environment):
    return subprocess.run(
        [sys.executable, "-m", "mxloom_cli", "conform", *arguments],
        cwd=folder,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
    )


def test_the_manuals_example_passes_and_writes_only_its_report(tmp_path):
    example = re.search(r"(?m)^mxloom conform (--language python .*)", MANUAL.read_text())[1]
    done = conform(tmp_path, *shlex.split(example))
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"KV-3 +Pushes are summed +\d+", done.stdout)
    assert re.search(r"CO-3 +Forward and backward +\d+", done.stdout)
    assert [file.name for file in tmp_path.iterdir()] == ["report.json"]
    (result,) = json.loads((tmp_path / "report.json").read_text())["results"]
    assert result["passed"]
    others = {id_: r["status"] for id_, r in result["rules"].items() if r["status"] != "passed"}
    assert others == dict.fromkeys(
        ("DIST-7", "DIST-8"), "not exercised"
    )  # They need several ranks.
    assert result["unreached"] == []


def test_a_drivers_text_stays_text_in_every_report(tmp_path, spoiled):
    command = spoiled("crashes_in_push").command()
    reports = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html"]
    done = conform(tmp_path, "--driver", shlex.join(command.argv), "--profile", "quick", *reports)
    assert done.returncode == 1
    assert r"[red]<b>about to crash\x1b[2J" in done.stdout
    assert "FAILED" in done.stdout
    assert "[red]&lt;b&gt;about to crash" in (tmp_path / "r.html").read_text()
    assert "<b>about to crash" in ElementTree.parse(tmp_path / "r.xml").find(".//failure").text
    assert not json.loads((tmp_path / "r.json").read_text())["results"][0]["passed"]


def test_a_language_that_cannot_run_is_no_success(tmp_path):
    done = conform(tmp_path, "--language", "python", MXLOOM_LIBRARY=str(tmp_path / "absent.so"))
    assert done.returncode == 1
    assert "python: could not run: MXLOOM_LIBRARY" in done.stdout


@pytest.mark.parametrize(
    "arguments",
    [("--language", "cobol"), ("--driver", ""), ("--driver", "'"), ("--json", "absent/r.json")],
)
def test_bad_options_are_refused_before_anything_runs(tmp_path, arguments):
    done = conform(tmp_path, *arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Invalid value" in done.stderr
