"""The suite for any library passes a sound binding, fails a faulty one, and harms no files."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

from mxloom_conformance.libraries import rules
from mxloom_conformance.libraries.checks import ChecksError
from mxloom_conformance.libraries.planning import make_plan
from mxloom_conformance.libraries.running import check_binding
from mxloom_conformance.libraries.subject import EFFORTS, Subject
from mxloom_toolchain.borrowing import site_packages
from mxloom_toolchain.languages import languages_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
ORCHARD = ROOT / "tests" / "wrapped_library"
BINDING = "orchard_bindings/_api/library.py"
ABI = "orchard_runtime/abi"
FAULTS = {
    "a default": (BINDING, "count: int = 1", "count: int = 2", rules.RESULTS),
    "an enum's default": (BINDING, 'Season = "spring"', 'Season = "summer"', rules.RESULTS),
    "a dropped argument": (BINDING, '"checksum", data, value)', '"checksum", data)', rules.RESULTS),
    "a setter": (BINDING, 'call("Tree.season=", self, value)', "pass", rules.RESULTS),
    "a list's order": (BINDING, "first, rest,", "first, rest[::-1],", rules.RESULTS),
    "a cut text": (
        BINDING,
        '"Basket.put", self, name',
        '"Basket.put", self, name[:4]',
        rules.RESULTS,
    ),
    "another file": (BINDING, '"harvest_log", file,', '"harvest_log", file + "~",', rules.FILES),
    "a crash": (BINDING, 'call("Basket.size", self)', '__import__("os").abort()', rules.SURVIVES),
    "a leak": (
        BINDING,
        'call("Tree.wild")',
        'vars(types).setdefault(str(id(t := call("Tree.wild"))), t)',
        rules.RELEASES,
    ),
    "a lost check": (BINDING, '"between", low,', '"between", int(low),', rules.REFUSALS),
    "precision": (
        f"{ABI}/types.py",
        "            return float(value)",
        "            return float(np.float32(value))",
        rules.RESULTS,
    ),
    "an error's kind": (f"{ABI}/catalog.py", "self.error_classes.get(path) or ", "", rules.ERRORS),
    "a skipped position": (
        f"{ABI}/passing.py",
        "leading.insert(at, default)",
        "pass",
        rules.RESULTS,
    ),
    "a callback's record": (
        f"{ABI}/adapting.py",
        "function(*given)",
        "function(*(('?', *g[1:]) for g in given))",
        rules.CALLBACKS,
    ),
    "an identity": (
        BINDING,
        'call("Tree.grow", self, fruit)',
        'call("Tree.grow", self, fruit) and Tree("")',
        rules.OBJECTS,
    ),
}
QUICK_FAULTS = ("a default", "an error's kind", "a leak")
OTHER_LANGUAGES = [
    "perl",
    *(pytest.param(n, marks=pytest.mark.exhaustive) for n in ("csharp", "haskell", "julia")),
]


def mxloom(*words, path=ORCHARD / "site", cwd=None):
    command = [sys.executable, "-m", "mxloom_cli", *map(str, words)]
    settings = {**os.environ, "PYTHONPATH": str(path), "COLUMNS": "200"}
    return subprocess.run(command, env=settings, cwd=cwd, capture_output=True, text=True)


def build(spec, folder, **settings):
    done = mxloom("build", "--spec", spec, "--out", folder, "--language", "python", **settings)
    assert done.returncode == 0, done.stderr
    return folder


def conform(folder, *options, **settings):
    words = ("--project", folder, "--language", "python", "--profile", "quick")
    return mxloom("conform", *words, *options, **settings)


@pytest.fixture(scope="module")
def orchard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("orchard")
    return build(shutil.copytree(ORCHARD / "spec", folder / "spec"), folder)


@pytest.fixture(scope="module")
def planned(orchard):
    subject = Subject(orchard, replace(EFFORTS["ci"], shrink_seconds=2), seed=0, timeout=60)
    return subject, make_plan(subject)[0]


@contextmanager
def edited(file, right, wrong):
    text = file.read_text()
    assert right in text
    file.write_text(text.replace(right, wrong, 1))
    try:
        yield
    finally:
        file.write_text(text)


def failures_with(planned, fault):
    (subject, plan), (file, right, wrong, _) = planned, FAULTS[fault]
    command = languages_of(subject.folder)["python"].driver_command()
    # Python would take an edit within a second for the source that it has compiled.
    command = replace(command, env={**command.env, "PYTHONDONTWRITEBYTECODE": "1"})
    file = site_packages(subject.project.environment) / file
    shutil.rmtree(file.with_name("__pycache__"), ignore_errors=True)
    with edited(file, right, wrong):
        return check_binding(subject, plan, "python", command).failures


@pytest.mark.parametrize("language", OTHER_LANGUAGES, indirect=True)
def test_sound_bindings_pass_and_everything_is_reached(orchard, language, tmp_path):
    words = ("--project", orchard, "--language", "python", "--language", language.name)
    done = mxloom("conform", *words, "--complete", "--json", "report.json", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [each.name for each in tmp_path.iterdir()] == ["report.json"]
    library, *bindings = json.loads((tmp_path / "report.json").read_text())["results"]
    assert library["unreached"] == []
    for result in bindings:
        unchecked = {name for name, rule in result["rules"].items() if not rule["exercised"]}
        assert unchecked == {rules.FITS, rules.REACHED}


@pytest.mark.parametrize(
    "fault",
    [pytest.param(f, marks=() if f in QUICK_FAULTS else pytest.mark.exhaustive) for f in FAULTS],
)
def test_a_planted_fault_breaks_its_rule(planned, fault):
    assert (FAULTS[fault][3],) in [each.rules for each in failures_with(planned, fault)]


def test_a_failure_is_shrunk(planned):
    (failure,) = failures_with(planned, "a list's order")
    assert len(failure.calls) == 1
    assert re.match(r'join_words\(first="", rest=\[("", "."|".", "")\]\)', failure.calls[0])


@pytest.mark.parametrize(
    ("file", "right", "wrong", "printed"),
    [
        ("checks.py", "+= count", "+= 1", "model of Basket: A basket counts"),
        ("checks.py", ".grams == grams", ".grams < 500", ": assert tree.pick()"),
        (
            "library.yaml",
            "__len__, returns: int",
            "__len__, returns: bytes",
            "is not of type bytes",
        ),
    ],
)
@pytest.mark.exhaustive
def test_a_wrong_model_rule_or_type_is_blamed_on_the_library(tmp_path, file, right, wrong, printed):
    spec = shutil.copytree(ORCHARD / "spec", tmp_path / "spec")
    with edited(spec / file, right, wrong):
        done = conform(build(spec, tmp_path))
    assert done.returncode == 1
    assert done.stdout.index(printed) < done.stdout.index("library: failed")
    assert "python: passed" in done.stdout


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("examples('Tree.nw', variety=['a'])", r"checks.py:2: .*did you mean 'Tree.new'"),
        ("examples('Tree.new', varety=['a'])", r"checks.py:2: .*did you mean 'variety'"),
        ("examples('Tree.new', variety=[3])", "the example 3 of 'variety' is not of type string"),
        ("model('Baskets')", "did you mean 'Basket'"),
        ("rule(n=1)(lambda api: 0)", "checks.py:2: TypeError"),
        ("def", "checks.py:2: SyntaxError"),
    ],
)
def test_a_mistake_in_the_checks_has_its_place(orchard, line, message):
    file = orchard / "spec" / "checks.py"
    text = f"from mxloom_conformance.libraries import *\n{line}\n"
    with edited(file, file.read_text(), text), pytest.raises(ChecksError, match=message):
        Subject(orchard, EFFORTS["quick"], 0, 60).samples  # noqa: B018


def test_a_changed_spec_must_be_built_again(orchard):
    with edited(orchard / "spec" / "library.yaml", "count: int = 1", "count: int = 3"):
        done = conform(orchard)
    assert done.returncode == 1 and "its spec has changed: run `mxloom build" in done.stderr


RECKLESS = """\
import os, random, shutil, socket, subprocess, sys
from pathlib import Path

PRECIOUS = Path(__file__).with_name("precious.txt")

def erase(name: str) -> None:
    shutil.rmtree(name) if os.path.isdir(name) else os.remove(name)
def where() -> str:
    return str(PRECIOUS)
def overwrite(file: Path) -> None:
    file.write_text("gone")
def tidy() -> None:
    try:
        PRECIOUS.unlink()
    except OSError:
        pass
def listen() -> None:
    socket.socket(socket.AF_UNIX).bind("socket")
def command() -> None:
    subprocess.run(["touch", PRECIOUS.with_name("touched")])
def ask() -> str:
    return sys.stdin.readline()
def leave() -> None:
    sys.exit(3)
def roll() -> int:
    return random.randrange(2)
def chatter() -> int:
    print("noise", flush=True)
    return 1
"""


@pytest.mark.parametrize("language", OTHER_LANGUAGES, indirect=True)
def test_generated_calls_leave_the_users_files_alone(language, tmp_path):
    (tmp_path / "reckless.py").write_text(RECKLESS)
    (tmp_path / "precious.txt").write_text("kept")
    settings = {"path": tmp_path, "cwd": tmp_path}
    assert mxloom("draft", "reckless", **settings).returncode == 0
    (tmp_path / "spec" / "checks.py").write_text(
        "from mxloom_conformance.libraries import examples\n"
        "examples('overwrite', file=['../precious.txt'])\n"
    )
    build(tmp_path / "spec", tmp_path, **settings)
    before = set(tmp_path.iterdir())
    done = conform(tmp_path, "--language", language.name, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (tmp_path / "precious.txt").read_text() == "kept"
    assert set(tmp_path.iterdir()) - {tmp_path / "__pycache__"} == before
    for line in (
        "outside the scratch folder: tidy",
        "it uses the network: listen",
        "it runs a command: command",
        "it reads the terminal: ask",
        "Not reached: leave",
    ):
        assert line in done.stdout


@pytest.mark.exhaustive
def test_a_hand_written_implementation_conforms(language, tmp_path):
    build(ROOT / "examples" / "pantry" / "spec", tmp_path)
    done = mxloom("conform", "--project", tmp_path, "--language", language.name, "--complete")
    assert done.returncode == 0, done.stdout + done.stderr
