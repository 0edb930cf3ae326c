"""The fixed files of a binding and of its driver, which are kept as ordinary source files.

A target's `support/binding` and `support/driver` mirror its output. A file there is written with
mxloom's own names, which are replaced by the library's. One that needs logic ends in `.jinja`.
`support/with_FEATURE` has the same two folders, for a library that uses that feature.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from mxloom_generator.model import Library
from mxloom_generator.rendering import MARKER, OutputFile, Templates

_FOLDERS = {"binding": "bindings", "driver": "conformance/drivers"}
_COMMENTS = {
    **dict.fromkeys((".c", ".h", ".xs"), "/* {} */"),
    ".cs": "// {}",
    ".hs": "-- {}",
}
ERRORS = {
    "error": "MXLoomError",
    "value": "InvalidValueError",
    "type": "InvalidTypeError",
    "index": "InvalidIndexError",
    "key": "UnknownKeyError",
    "runtime": "StateError",
    "library": "LibraryError",
}


def files(library: Library, templates: Templates, part: str = "binding") -> Iterator[OutputFile]:
    """The target's own files, and those that the plug-in adds or puts in their place."""
    found = {
        file.relative_to(root).as_posix().removesuffix(".jinja"): (home, file)
        for home in reversed(templates.support_folders)
        for root in (home, *(home / f"with_{name}" for name in sorted(library.features)))
        for file in (root / part).rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    rename = _Renaming(library, templates.target)
    for name, (home, file) in sorted(found.items()):
        path = rename(name.replace(part, f"{_FOLDERS[part]}/{templates.target}", 1))
        if file.suffix == ".jinja":
            yield templates.file(path, file.relative_to(home).as_posix())
        else:
            marker = _COMMENTS.get(Path(name).suffix, "# {}").format(MARKER)
            yield OutputFile(path, f"{marker}\n{rename(file.read_text(encoding='utf-8'))}")


class _Renaming:
    def __init__(self, library: Library, target: str) -> None:
        package = library.packages.get(target, library.name)
        self._names = {
            "@CHECKSUM@": library.checksum,
            "@VERSION@": library.version,
            "MXLoomException": library.errors["error"].name.removesuffix("Error") + "Exception",
            **{name: library.errors[kind].name for kind, name in ERRORS.items()},
            "mxloom_runtime": library.runtime,
            "mxloom_native": f"{library.name}_native",
            "libmxloom": f"lib{library.name}",
            "AI::MXLoom": package,
            "AI/MXLoom": package.replace("::", "/"),
            "MXLoom": package,
            "MXLOOM": library.name.upper(),
            "mxloom": package if target == "python" else library.name,
            "mxl_": f"{library.c_prefix}_",
            "MXL_": f"{library.c_prefix.upper()}_",
        }
        self._pattern = re.compile("|".join(self._names))

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[found[0]], text)
