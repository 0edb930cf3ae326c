"""What the reference manual shows is what the bindings have."""

import re
from functools import reduce
from pathlib import Path

import pytest

import mxloom

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs" / "reference").glob("*/*.md"))
CALLS = [
    block for page in PAGES for block in re.findall(r"```text\n(.*?)```", page.read_text(), re.S)
]


def shown(title):
    lines = (line for block in CALLS for line in block.splitlines())
    return [line.removeprefix(title).strip() for line in lines if line.startswith(f"{title} ")]


def source(language, pattern):
    files = (ROOT / "bindings" / language).rglob(pattern)
    return "".join(file.read_text("utf-8") for file in files)


def test_nearly_every_entry_has_five_languages():
    """The others are offered to the dynamic languages alone, to the static ones, or to C#."""
    counts = [len(block.splitlines()) for block in CALLS]
    assert set(counts) <= {1, 2, 3, 5} and counts.count(5) > 0.9 * len(counts) > 500


def test_pythons_names_exist():
    for call in (each for each in shown("Python") if each.startswith("mxloom.")):
        assert callable(reduce(getattr, call.partition("(")[0].split(".")[1:], mxloom)), call


def test_csharps_declarations_exist():
    def bare(text):
        return re.sub(
            r"\s|,\s*\[Caller.*?callerLine = 0|\[Caller.*?callerLine = 0", "", text, flags=re.S
        )

    declared = bare(source("csharp", "*.cs"))
    for call in shown("C#"):
        assert bare(re.sub(r"^new | \w+\.(?=\w+(\(|$))", " ", call, count=1)) in declared, call


def test_the_other_languages_names_exist():
    for title, language, pattern, definition, name in (
        ("Perl", "perl", "*.pm", r"^sub (\w+)", r"(\w+)(?:\(|$)"),
        ("Haskell", "haskell", "*.hs", r"^(\w+) ::", r"(\w+) ::"),
        (
            "Julia",
            "julia",
            "*.jl",
            r"(?:^function (?:Base\.)?|name === :)([\w!]+)",
            r"([\w!]+)(?:\(|$)",
        ),
    ):
        defined = set(re.findall(definition, source(language, pattern), re.MULTILINE))
        assert {re.search(name, call)[1] for call in shown(title)} - defined == set()


@pytest.mark.slow
def test_julias_names_are_public(run_program, tmp_path):
    names = {call.partition("(")[0] for call in shown("Julia") if not call.startswith("x.")}
    (tmp_path / "names.jl").write_text(
        """using MXLoom
        for path in eachline()
            parts = Symbol.(split(path, '.'))
            home = foldl(getglobal, parts[1:(end - 1)]; init=Main)
            name = parts[end]
            found = isdefined(home, name) && (home === Main || Base.ispublic(home, name))
            found || println(path)
        end
        """
    )
    done = run_program(tmp_path / "names.jl", stdin="\n".join(names))
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
