"""Each language's call syntax as JSON, from which the suite writes reproduction programs."""

from __future__ import annotations

import json
from collections.abc import Iterator

from mxloom_generator.model import Library
from mxloom_generator.rendering import MARKER, OutputFile
from mxloom_generator.targets.call_syntax.tables import TABLES, Table


def render(library: Library) -> Iterator[OutputFile]:
    for language, table in TABLES.items():
        yield OutputFile(f"conformance/drivers/syntax/{language}.json", _as_json(table(library)))


def _as_json(table: Table) -> str:
    """One line for each entry, so that a small change to the spec gives a small diff."""
    parts = [f'"comment": {json.dumps(MARKER)}']
    for section, entries in table.items():
        lines = [f"    {json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items()]
        parts.append(f'"{section}": {{\n' + ",\n".join(lines) + "\n  }")
    return "{\n  " + ",\n  ".join(parts) + "\n}\n"
