"""Reads a folder of YAML files into a checked `Library`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from mxloom_generator.loader import prelude
from mxloom_generator.loader.assembly import Assembly
from mxloom_generator.loader.checks import check
from mxloom_generator.loader.checksum import checksum
from mxloom_generator.loader.documents import Table, read_document
from mxloom_generator.loader.rules import read_rules
from mxloom_generator.loader.validation import validate
from mxloom_generator.model import Library
from mxloom_generator.problems import Location, Problem, SpecError


def load_library(spec_dir: Path) -> Library:
    """Raises `SpecError` with every mistake."""
    library, problems = read_library(spec_dir)
    if problems:
        raise SpecError(problems)
    return library


def read_library(spec_dir: Path) -> tuple[Library, list[Problem]]:
    """The library without its invalid entries, and the problems that were found."""
    problems: list[Problem] = []
    documents, lost = _read_documents(spec_dir, problems)
    headers = [document for document in documents if "library" in document]
    for further in headers[1:]:
        cause = f"'library' is already at {headers[0].at('library')}; keep only one"
        problems.append(Problem(further.at("library"), cause))
    if not headers:
        cause = "no YAML file has a 'library' section; add one with a name, a doc and a version"
        missing = [] if "library" in lost else [Problem(Location(str(spec_dir), 1), cause)]
        raise SpecError([*problems, *missing])
    header = prelude.complete_header(headers[0]["library"])
    assembly = Assembly([prelude.lacking(header, documents), *documents])
    library = assembly.library(header)
    # Do not also report references to entries that were dropped as invalid.
    problems += (
        problem
        for problem in (*assembly.problems, *check(library))
        if not (problem.cause.startswith("unknown") and problem.cause.split("'")[1] in lost)
    )
    try:
        library = replace(library, rules=read_rules(spec_dir / "rules"))
    except SpecError as error:
        problems += error.problems
    return replace(library, checksum=checksum(library)), problems


def _read_documents(spec_dir: Path, problems: list[Problem]) -> tuple[list[Table], set[str]]:
    """Skips the folder `rules`, which has a format of its own."""
    documents: list[Table] = []
    lost: set[str] = set()
    for path in sorted(spec_dir.rglob("*.y*ml")):
        parts = path.relative_to(spec_dir).parts
        if parts[0] == "rules" or any(part.startswith(".") for part in parts):
            continue
        if not re.fullmatch(r"[a-z][a-z0-9_]*\.yaml", path.name):
            cause = "a file's name becomes that of modules; name it like `word_lists.yaml`"
            problems.append(Problem(Location(str(path), 1), cause))
        try:
            documents.append(read_document(path, problems))
            lost |= validate(documents[-1], problems)
        except SpecError as error:
            problems += error.problems
            text = path.read_text(errors="replace") if path.is_file() else ""
            lost.update(re.findall(r"^ {0,4}([\w.]+):", text, re.MULTILINE))
    return documents, lost
