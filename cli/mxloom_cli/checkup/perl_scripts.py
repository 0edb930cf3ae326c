"""Finds the packages and calls of AI::MXNet in Perl scripts, and asks the binding about each.

Perl cannot be parsed without running it, so this reads patterns.
"""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from pathlib import Path

import mxloom
from mxloom._api.index import NAMESPACE_ALIASES
from mxloom_cli.checkup.findings import Finding, Place
from mxloom_toolchain.errors import ToolchainError
from mxloom_toolchain.languages import BINDINGS

_PACKAGE = r"AI::MX(?:Net|Loom)\w*(?:::\w+)*"
_PROSE = re.compile(
    r"""^=[a-z].*?(?:^=cut\b|\Z) | ^__(?:END|DATA)__$.*
      | (?<![$\w])'[^'\n]{0,500}' | (?<!\$)"[^"\n]{0,500}" | (?<![$\\])\#[^\n]*""",
    re.M | re.S | re.X,
)
_LOAD = re.compile(rf"\b(?:use|require)\s+({_PACKAGE})([^;]{{0,2000}})")
_BASES = re.compile(r"\b(?:extends|use\s+(?:parent|base))\b[^;]{0,2000}")
_CHAIN = re.compile(
    rf"(?<![\w:$@%>])({_PACKAGE}|mx|nd|sym|gluon|nn|rnn|autograd|\$F)((?:\s*->\s*\w+)+)"
)
_FUNCTION = re.compile(rf"(?<![\w:$@%])({_PACKAGE})::(\w+)\s*\(")
_DEFINITION = re.compile(rf"\bpackage\s+({_PACKAGE})")

Question = tuple[str, ...]
"""`load`, a module and its imports; `class` and a package; or `call`, a package and methods."""


def check(scripts: Mapping[Path, str]) -> Iterator[Finding]:
    codes = {file: _PROSE.sub(_blanked, text) for file, text in scripts.items()}
    own = {package for code in codes.values() for package in _DEFINITION.findall(code)}
    places: dict[Question, list[Place]] = {}
    for file, code in codes.items():
        starts = [0, *(match.end() for match in re.finditer("\n", code))]
        for offset, question in _questions(code) if re.search(_PACKAGE, code) else ():
            if question[1] not in own:
                place = Place(file, line=bisect_right(starts, offset))
                places.setdefault(question, []).append(place)
    # Modules are loaded first, since they define what the calls need.
    questions = sorted(places, key=lambda question: question[0] != "load")
    try:
        answers = _ask(questions) if questions else []
    except ToolchainError as error:
        for file in {place.file for each in places.values() for place in each}:
            yield Finding(Place(file), "unchecked", str(error))
        return
    for question, answer in zip(questions, answers, strict=True):
        yield from (Finding(place, "error", answer) for place in places[question] if answer)


def _blanked(match: re.Match[str]) -> str:
    """Strings that are only names stay, for `use Module 'name'` and `extends 'Class'`."""
    return (
        match[0] if re.fullmatch(r"""['"][\w:]+['"]""", match[0]) else "\n" * match[0].count("\n")
    )


def _questions(code: str) -> Iterator[tuple[int, Question]]:
    for match in _LOAD.finditer(code):
        names = re.findall(r"(?<![\w.])(?!qw\b|v\d)[:$@%]?[A-Za-z_]\w*", match[2])
        is_use = match[0].startswith("use")
        yield match.start(), ("load", match[1], *(names if is_use else ()))
    for match in _BASES.finditer(code):
        yield from ((match.start(), ("class", base)) for base in re.findall(_PACKAGE, match[0]))
    for match in _CHAIN.finditer(code):
        yield match.start(), ("call", match[1], *re.findall(r"\w+", match[2]))
    for match in _FUNCTION.finditer(code):
        yield match.start(), ("call", match[1], match[2])


def _ask(questions: list[Question]) -> list[str | None]:
    perl = BINDINGS["perl"]
    if not perl.find():
        raise ToolchainError(f"checking it needs {perl.requirement}")
    modules = Path(mxloom.__file__).parent.glob("[!_]*/**/*.py")
    namespaces = {part for file in modules for part in (file.stem, file.parent.name)}
    namespaces |= {file.stem for file in Path(mxloom.__file__).parent.glob("*.py")}
    namespaces |= {alias.rpartition(".")[2] for alias in NAMESPACE_ALIASES} | {"opt"}
    request = json.dumps({"namespaces": sorted(namespaces), "questions": questions})
    done = perl.run_command(Path(__file__).with_name("perl_names.pl")).capture(request)
    if done.returncode:
        raise ToolchainError(f"the Perl binding did not start: {done.stderr.strip()}")
    return list(json.loads(done.stdout))
