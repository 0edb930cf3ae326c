"""Plug-ins, and the layout that lets one extend any target."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_generator import targets
from mxloom_generator.model import LANGUAGES

ROOT = Path(__file__).parents[2]
FURTHER_TARGET = """\
from mxloom_generator.rendering import MARKER, OutputFile

def render(library):
    yield OutputFile("docs/keys.txt", f"{MARKER}\\n{library.functions[-1].key}\\n")
"""


def mxloom(folder, *arguments):
    command = [sys.executable, "-m", "mxloom_cli", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture
def greetings(tmp_path):
    page = (ROOT / "docs" / "plug-ins.md").read_text()
    files = {
        **dict(re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL)),
        "generator/mxloom_greetings/__init__.py": "",
        "generator/mxloom_greetings/keys/__init__.py": FURTHER_TARGET,
        "runtime/greetings_runtime/__init__.py": "",
        "runtime/greetings_runtime/words.py": "def greet(name): return f'hello, {name}. '",
        "hello.pl": "use Greetings; print Greetings::Crowd::greet_all(qw(Al Bo));",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.slow
def test_the_manuals_plugin(greetings):
    done = mxloom(greetings, "build", "--spec", "spec", "--out", ".", "--language", "perl")
    assert done.returncode == 0, done.stderr
    assert mxloom(greetings, "run", "--project", ".", "hello.pl").stdout == "hello, Al. hello, Bo. "
    assert "Greetings/Crowd.pm" in (greetings / "bindings/perl/MANIFEST").read_text()
    assert "function salute(" in (greetings / "bindings/julia/src/api/library.jl").read_text()
    assert "salute(name)" in (greetings / "docs/reference/api/library.md").read_text()
    assert (greetings / "docs/keys.txt").read_text().endswith("\ngreet\n")


def test_a_missing_plugin_is_named(greetings):
    (greetings / "generator").rename(greetings / "elsewhere")
    done = mxloom(greetings, "generate", "--spec", "spec", "--out", ".")
    assert done.returncode and "library.yaml:1: the plug-in 'mxloom_greetings'" in done.stderr


@pytest.mark.parametrize("name", LANGUAGES)
def test_the_targets_have_the_same_files(name):
    folder = Path(targets.__file__).with_name(name)
    shared = ("declarations", "driver", "functions", "idioms", "naming", "signatures", "text")
    assert {*shared, "typemap"} <= {file.stem for file in folder.glob("*.py")}
    assert {file.suffix for file in folder.glob("templates/**/*.*")} == {".jinja"}
    assert all("{%" in file.read_text() for file in folder.glob("support/**/*.jinja"))
