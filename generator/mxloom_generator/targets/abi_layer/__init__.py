"""The Python side of the ABI, for a library other than mxloom.

It holds a library's handles and tables, so each library gets a copy of mxloom's own.
"""

from __future__ import annotations

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from mxloom_generator.model import Library
from mxloom_generator.rendering import MARKER, OutputFile

_ORIGINAL = "mxloom_runtime"


def render(library: Library) -> Iterator[OutputFile]:
    if library.runtime == _ORIGINAL:
        return
    found = find_spec(_ORIGINAL)
    assert found and found.origin, "the generator is installed with the runtime"
    folder = Path(found.origin).parent
    for file in sorted(folder.glob("abi/*.py")):
        text = file.read_text(encoding="utf-8")
        text = text.replace(_ORIGINAL, library.runtime)
        text = text.replace("mxl_", f"{library.c_prefix}_")
        yield OutputFile(f"runtime/{library.runtime}/abi/{file.name}", f"# {MARKER}\n{text}")
