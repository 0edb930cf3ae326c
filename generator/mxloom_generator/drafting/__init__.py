"""Drafts a spec from an installed Python package."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mxloom_generator import pipeline
from mxloom_generator.drafting.definitions import Definitions
from mxloom_generator.drafting.document import Amendments, Document, Entry
from mxloom_generator.drafting.members import Members
from mxloom_generator.drafting.surface import DraftError, Surface
from mxloom_generator.loader.documents import read_document
from mxloom_generator.problems import Problem, SpecError

__all__ = ["FILE_NAME", "Draft", "DraftError", "draft"]

FILE_NAME = "library.yaml"


@dataclass(frozen=True)
class Draft:
    text: str
    counts: dict[str, int]
    """The entries of each section."""
    left_out: dict[str, str]
    """The reasons, by Python's names."""
    renamed: dict[str, str]


def draft(paths: Sequence[str], name: str | None = None) -> Draft:
    """Generates from each attempt, and renames or removes what some language refuses."""
    surface, definitions, amendments = Surface(paths), Definitions(), Amendments()
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "spec", FILE_NAME)
        file.parent.mkdir()
        while True:
            document = Document(surface, amendments, name)
            if not Members(document, definitions).add_all():
                continue
            file.write_text(text := document.text(), encoding="utf-8")
            try:
                pipeline.render_spec(file.parent)
            except SpecError as error:
                _amend(amendments, document, file, error.problems)
                continue
            if not (counts := document.counts()).keys() & {"functions", "objects"}:
                reasons = "".join(f"\n  {path}: {why}" for path, why in document.left_out.items())
                raise DraftError(f"{', '.join(paths)} has nothing that a spec can express{reasons}")
            return Draft(text, counts, document.left_out, document.renamed)


def _amend(amendments: Amendments, document: Document, file: Path, problems: list[Problem]) -> None:
    origins = dict(_origins(document.sections, read_document(file, [])))
    causes: dict[str, str] = {}
    for problem in problems:
        lines = [line for line in origins if line <= problem.location.line]
        if problem.location.file == str(file) and lines:
            causes.setdefault(origins[max(lines)], problem.cause)
        else:
            # A declaration that every library has clashes with one of the draft's.
            other = problem.cause.partition(f"{file}:")[2].partition(";")[0]
            if other.isdigit() and int(other) in origins:
                causes.setdefault(origins[int(other)], problem.cause)
    if not [origin for origin, cause in causes.items() if amendments.add(origin, cause)]:
        cause = problems[0].cause.replace(str(file), FILE_NAME)
        raise DraftError(f"no spec could be drafted: {cause}; try another --name")


def _origins(written: dict[str, Any], table: Any) -> Iterator[tuple[int, str]]:
    """The Python name behind each entry, by its first line."""
    for key, value in written.items():
        if origin := getattr(value, "origin", None):
            yield table.at(key).line, origin
        if value and isinstance(value, dict) and not (isinstance(value, Entry) and value.is_inline):
            yield from _origins(value, table[key])
