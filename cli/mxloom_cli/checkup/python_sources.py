"""The syntax trees of scripts and notebooks."""

from __future__ import annotations

import ast
import json
import re
import warnings
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path

from mxloom_cli.checkup import findings
from mxloom_cli.checkup.findings import Finding, Place, UncheckedError
from mxloom_runtime.core.limits import MAX_JSON_BYTES

_TIMING_MAGIC = re.compile(r"(?m)^([ \t]*)%%?(?:time|timeit|capture)\b[ \t]*")
_OTHER_MAGIC = re.compile(r"(?m)^([ \t]*)(?:(?:\w+ *= *)?[%!?](?:.*\\\n)*.*|[\w.]+\?+)$")


@dataclass(eq=False)
class Source:
    file: Path
    tree: ast.Module = field(default_factory=lambda: ast.Module([], []))
    syntax_errors: list[Finding] = field(default_factory=list)
    cell_offsets: list[int] = field(default_factory=list)
    """A notebook is one tree. These are the numbers of its lines that come before each cell."""

    def place(self, line: int) -> Place:
        cell = bisect_left(self.cell_offsets, line)
        return Place(self.file, cell, line - self.cell_offsets[cell - 1] if cell else line)

    def add(self, code: str | bytes, offset: int = 0) -> None:
        try:
            tree = _parse(code)
            self.tree.body += (ast.increment_lineno(tree, offset) if offset else tree).body
        except (SyntaxError, ValueError) as error:
            place = self.place(offset + (getattr(error, "lineno", None) or 1))
            cause = getattr(error, "msg", error)
            message = f"this is not Python 3, so its names were not checked: {cause}"
            self.syntax_errors.append(Finding(place, "error", message))


def read(file: Path) -> Source:
    source = Source(file)
    if file.suffix != ".ipynb":
        source.add(findings.read_at_most(file, findings.MAX_SCRIPT_BYTES))
        return source
    cells, offset = _cells(findings.read_at_most(file, MAX_JSON_BYTES)), 0
    if sum(map(len, cells)) > findings.MAX_SCRIPT_BYTES:
        raise UncheckedError(f"it has more than {findings.MAX_SCRIPT_BYTES >> 20} MiB of code")
    for code in cells:
        source.cell_offsets.append(offset)
        source.add(_without_magics(code), offset)
        offset += code.count("\n") + 1
    return source


def _parse(code: str | bytes) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (RecursionError, MemoryError):
            raise UncheckedError("it is nested too deeply for Python's parser") from None


def _cells(text: bytes) -> list[str]:
    """The code of each cell, which is empty for a cell of text."""
    try:
        notebook = json.loads(text)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise UncheckedError(f"it is a notebook in {language:.40}")
        return ["".join(c["source"]) if c["cell_type"] == "code" else "" for c in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise UncheckedError("it is no notebook of format 4") from None


def _without_magics(code: str) -> str:
    """IPython's additions become `pass`, on the same lines."""
    try:
        _parse(code)
    except (SyntaxError, ValueError):
        code = _TIMING_MAGIC.sub(r"\1", code)
        if code.lstrip().startswith("%%"):
            return ""
        return _OTHER_MAGIC.sub(lambda m: m[1] + "pass" + "\n" * m[0].count("\n"), code)
    return code
