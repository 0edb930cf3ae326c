"""Reads a folder of YAML files into a checked `Library`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from mxloom_generator.loader.assembly import Assembly
from mxloom_generator.loader.checks import check
from mxloom_generator.loader.checksum import checksum
from mxloom_generator.loader.documents import Table, read_document
from mxloom_generator.loader.rules import read_rules
from mxloom_generator.model import Library
from mxloom_generator.problems import Location, Problem, SpecError


def load_library(spec_dir: Path) -> Library:
    """Raises `SpecError` with every mistake. The folder `rules` has a format of its own."""
    documents: list[Table] = []
    problems: list[Problem] = []
    for path in sorted(spec_dir.rglob("*.yaml")):
        if path.relative_to(spec_dir).parts[0] != "rules":
            try:
                documents.append(read_document(path))
            except SpecError as error:
                problems += error.problems
    if problems:
        raise SpecError(problems)
    headers = [document for document in documents if "library" in document]
    if len(headers) != 1:
        place = headers[1].at("library") if headers else Location(str(spec_dir), 1)
        raise SpecError([Problem(place, "exactly one YAML file must have a 'library' section")])
    assembly = Assembly(documents)
    library = assembly.library(headers[0]["library"])
    if problems := [*assembly.problems, *check(library)]:
        raise SpecError(problems)
    return replace(library, checksum=checksum(library), rules=read_rules(spec_dir / "rules"))
