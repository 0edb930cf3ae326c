"""Packages from PyPI become five packages that conform, as the manual says."""

import os
import re
import shutil
import sys
import venv
from pathlib import Path

import pytest
from new_projects import INSTALLERS, NewProject, mxloom

from mxloom_toolchain import cache
from mxloom_toolchain.command import Command
from mxloom_toolchain.languages import languages_of

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
REQUIREMENTS = {"estimators": "scikit-learn==1.9.1", "tokenizing": "tokenizers==1.0.1"}


def listings(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def installed(example):
    """A folder with the example's package and those that it needs."""

    def make(folder):
        pip = (sys.executable, "-m", "pip", "install", "--target", str(folder))
        Command((*pip, REQUIREMENTS[example]), os.environ).check()

    name = f"packages/{REQUIREMENTS[example]}-{sys.implementation.cache_tag}".replace("==", "-")
    return cache.ensure(name, f"Installing {REQUIREMENTS[example]}", make)


@pytest.fixture(scope="module", params=REQUIREMENTS)
def example(request, tmp_path_factory):
    """Its folder in the checkout, and that of its project."""
    source, folder = ROOT / "examples" / request.param, tmp_path_factory.mktemp(request.param)
    shutil.copytree(source / "spec", folder / "spec")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(installed(request.param)))
        mxloom("build", "--spec", folder / "spec", "--out", folder, "--language", "python")
        yield source, folder


@pytest.mark.parametrize("name", REQUIREMENTS)
def test_an_example_is_a_short_spec_without_glue(name):
    folder = ROOT / "examples" / name
    lines = len((folder / "spec" / "library.yaml").read_text().splitlines())
    assert lines < 200 and not (folder / "runtime").exists()
    page = (ROOT / "docs" / "your-own-library.md").read_text()
    assert re.search(rf"examples/{name}.* {lines} lines", page)


@pytest.mark.parametrize("language", ["perl"], indirect=True)
def test_an_example_conforms_in_two_languages(example, language):
    chosen = ("--language", "python", "--language", language.name)
    report = mxloom("conform", "--project", example[1], "--profile", "quick", *chosen)
    assert "python: passed" in report and "perl: passed" in report


@pytest.mark.exhaustive
def test_an_example_conforms_in_five_languages_and_is_reached_whole(example):
    assert mxloom("conform", "--project", example[1], "--complete").count(": passed in ") == 6


@pytest.mark.exhaustive
def test_an_examples_package_works_outside_the_checkout(example, language, tmp_path):
    source, folder = example
    words = ("--language", language.name, "--self-contained", "--out", tmp_path / "dist")
    package = Path(mxloom("package", "--project", folder, *words))
    program = (source / "programs" / f"tour{language.suffix}").read_text(encoding="utf-8")
    project = NewProject(languages_of(folder)[language.name], tmp_path, program)
    del project.env["PYTHONPATH"]
    if language.name == "python":
        venv.create(tmp_path / "env", with_pip=True)
        command = [tmp_path / "env" / "bin" / "python", project.program]
        settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        Command((str(command[0]), "-m", "pip", "install", str(package)), settings).check()
    else:
        command = INSTALLERS[language.name](project, package)
    project.env = {"HOME": str(tmp_path), "LANG": "C.UTF-8"}
    hidden = folder.rename(folder.with_name("hidden"))
    try:
        assert project.check(*command) == (source / "expected.txt").read_text(encoding="utf-8")
    finally:
        hidden.rename(folder)


def test_the_tutorial_quotes_its_example():
    folder = ROOT / "examples" / "estimators"
    spec = (folder / "spec" / "library.yaml").read_text()
    assert [each in spec for each in listings("tutorial.md", "yaml")] == [True] * 3
    for language, file in (("csharp", "tour.cs"), ("julia", "tour.jl")):
        assert listings("tutorial.md", language) == [(folder / "programs" / file).read_text()]


@pytest.mark.exhaustive
def test_the_tutorials_three_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(installed("estimators")))
    (commands,) = listings("tutorial.md", "sh")
    _, packages, report = (mxloom(*line.split()[1:]) for line in commands.splitlines())
    assert len(packages.splitlines()) == 5 and report.count(": passed in ") == 6


def test_the_manuals_spec_and_checks(tmp_path):
    (spec := tmp_path / "spec").mkdir()
    (spec / "library.yaml").write_text(listings("your-own-library.md", "yaml")[0])
    (spec / "checks.py").write_text(listings("library-conformance.md", "python")[0])
    mxloom("build", "--spec", spec, "--out", tmp_path, "--language", "python")
    report = mxloom("conform", "--project", tmp_path, "--language", "python", "--complete")
    assert "python: passed" in report
