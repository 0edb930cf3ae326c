"""examples/pantry, which has nothing to do with tensors, is built and called in five languages."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_generator.loader import load_library
from mxloom_generator.typesystem import Category, ListOf, Named, Primitive, walk
from mxloom_toolchain.languages import BINDINGS, languages_of

PANTRY = Path(__file__).parents[1] / "examples" / "pantry"
BARE = "library: {name: bare_minimum, doc: Nothing at all., version: 0.0.1}\n"
C_PROGRAM = """\
#include <stdio.h>
#include <pantry.h>

int main(void)
{
    pantry_frame frame = {0};
    puts(pantry_shout(&(pantry_shout_options){.text = "crème"}, &frame));
    return pantry_failed(&frame);
}
"""
# Each leaves out every argument of a function whose defaults are awkward too.
AWKWARD_PROGRAMS = {
    "python": "import odd_ones; print(odd_ones.deep.r.inner() or 'called')",
    "perl": "use OddOnes qw(odd_ones); print odd_ones->deep->r->inner // qq{called\\n};",
    "csharp": 'Console.WriteLine(OddOnes.DeepEr.Inner()?.Value ?? "called");',
    "haskell": 'import OddOnes\nimport OddOnes.Deep.Er\nmain = inner Nil >> putStrLn "called"\n',
    "julia": 'using OddOnes; println(something(DeepEr.inner(), "called"))',
}


def mxloom(*arguments):
    command = [sys.executable, "-m", "mxloom_cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    out = tmp_path_factory.mktemp("a pantry é")
    mxloom("build", "--spec", PANTRY / "spec", "--out", out, "--language", "python")
    return out


def test_the_example_uses_the_basic_types():
    library = load_library(PANTRY / "spec")
    functions = [each for each in library.all_functions() if each.namespace != "base"]
    written = [p.type for f in functions for p in f.params] + [f.returns for f in functions]
    written += [member for each in written for member in library.members_of(each)]
    used = {part for type_ in filter(None, written) for part in walk(type_)}
    assert set(Primitive) - used == {Primitive.TIMESTAMP}  # The almanac has that.
    assert {each.category for each in used if isinstance(each, Named)} == set(Category)
    lists = {str(each).partition("<")[0] for each in used if isinstance(each, ListOf)}
    assert lists == {"list", "many", "per_axis", "shape"}
    assert {"MapOf", "OptionalOf"} <= {type(each).__name__ for each in used}


def test_the_tour_prints_the_same_in_every_language(language, built, tmp_path):
    program = PANTRY / "programs" / f"tour{language.suffix}"
    printed = mxloom("run", "--project", built, program, tmp_path / "étagère.json")
    assert printed == (PANTRY / "expected.txt").read_text(encoding="utf-8")


def test_c_calls_it_through_its_own_header(built, tmp_path):
    (tmp_path / "shout.c").write_text(C_PROGRAM, encoding="utf-8")
    assert mxloom("run", "--project", built, tmp_path / "shout.c") == "CRÈME\n"


def test_nothing_of_mxnet_is_generated(built):
    files = [file for folder in ("bindings", "runtime") for file in (built / folder).rglob("*")]
    traces = {
        f"{file.relative_to(built)}: {found[0]}"
        for file in filter(Path.is_file, files)
        if (found := re.search(r"MXNet|NDArray\b(?!\[)|MXLoom|mxloom_", file.read_text("utf-8")))
    }
    assert files and traces == set()


def test_it_shares_a_process_with_mxloom(built, tmp_path):
    (tmp_path / "both.py").write_text(
        "import mxloom as mx, pantry\n"
        "print(pantry.baking.totals(mx.nd.ones((2, 3)), 0), pantry.base.live_handles())\n"
    )
    assert mxloom("run", "--project", built, tmp_path / "both.py") == "[2. 2. 2.] 0\n"


@pytest.mark.slow
def test_the_manuals_library(tmp_path, skipping_if_unavailable, monkeypatch):
    with skipping_if_unavailable():
        BINDINGS["perl"].toolchain()
    page = (PANTRY.parents[1] / "docs" / "your-own-library.md").read_text()
    files = re.findall(r"```\w+\n# (\S+)\n(.*?)```", page, re.DOTALL)
    for name, text in [*files, ("runtime/greetings_runtime/__init__.py", "")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"(?m)^mxloom (.*?)(?: +# (.*))?$", page.partition("```sh")[2])
    printed = [mxloom(*command.split()) for command, _ in commands]
    assert printed[1:] == [f"{commands[1][1]}\n", "dist/Greetings.jl-1.0.0.tar.gz\n"]


@pytest.mark.exhaustive
def test_a_spec_with_only_a_header_builds(language, tmp_path):
    (tmp_path / "spec").mkdir()
    (tmp_path / "spec" / "library.yaml").write_text(BARE)
    (tmp_path / "runtime" / "bare_minimum_runtime").mkdir(parents=True)
    (tmp_path / "runtime" / "bare_minimum_runtime" / "__init__.py").touch()
    mxloom("build", "--spec", tmp_path / "spec", "--out", tmp_path, "--language", language.name)
    assert languages_of(tmp_path)[language.name].build().exists()


@pytest.mark.exhaustive
def test_awkward_names_and_texts_build_and_load(language, tmp_path):
    spec = Path(__file__).with_name("awkward_library") / "spec"
    mxloom("build", "--spec", spec, "--out", tmp_path, "--language", language.name)
    program = tmp_path / f"program{language.suffix}"
    program.write_text(AWKWARD_PROGRAMS[language.name])
    assert mxloom("run", "--project", tmp_path, program) == "called\n"
