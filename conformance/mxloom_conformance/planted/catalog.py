"""The faults, which are data: one file for the runtime, and one for each binding."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from mxloom_generator.loader.documents import read_document
from mxloom_generator.problems import Problem, SpecError
from mxloom_toolchain import layout
from mxloom_toolchain.languages import BINDINGS

RUNTIME = "runtime"
PLACES = (RUNTIME, *BINDINGS)

_FOLDER = Path(__file__).with_name("faults")
_FIELDS = ("title", "file", "find", "replace")


class FaultError(Exception):
    """A fault is malformed, or no longer fits the source that it changes."""


@dataclass(frozen=True)
class Fault:
    name: str
    place: str
    title: str
    file: str
    """Relative to the folder of the runtime or of the binding."""
    find: str
    replace: str
    origin: str
    """The file and line that declare it."""

    @property
    def language(self) -> str:
        """The language whose driver exercises the fault."""
        return "python" if self.place == RUNTIME else self.place

    def changed_text(self) -> str:
        source = folder_of(self.place) / self.file
        try:
            text = source.read_text(encoding="utf-8")
        except OSError as error:
            raise FaultError(f"{self.origin}: cannot read {source}: {error.strerror}") from error
        if (count := text.count(self.find)) != 1:
            raise FaultError(
                f"{self.origin}: the text of '{self.name}' occurs {count} times in {source}, "
                "and must occur once"
            )
        changed = text.replace(self.find, self.replace)
        try:
            # A syntax error would otherwise fail the run, and count as a caught fault.
            if source.suffix == ".py":
                ast.parse(changed)
        except SyntaxError as error:
            raise FaultError(f"{self.origin}: '{self.name}' is not Python: {error}") from error
        return changed


def folder_of(place: str) -> Path:
    if place in (RUNTIME, "python"):
        return layout.package("mxloom_runtime" if place == RUNTIME else "mxloom")
    return layout.binding(place)


def load_faults(folder: Path = _FOLDER) -> dict[str, Fault]:
    """The faults by name. Each is checked to apply to the current source."""
    faults: dict[str, Fault] = {}
    for path in sorted(folder.glob("*.yaml"), key=lambda path: (path.stem != RUNTIME, path)):
        for fault in _read(path):
            if earlier := faults.get(fault.name):
                raise FaultError(f"{fault.origin}: '{fault.name}' is also at {earlier.origin}")
            fault.changed_text()
            faults[fault.name] = fault
    return faults


def _read(path: Path) -> list[Fault]:
    if path.stem not in PLACES:
        raise FaultError(f"{path}: a file of faults is named for one of {', '.join(PLACES)}")
    problems: list[Problem] = []
    try:
        document = read_document(path, problems)
    except SpecError as error:
        problems += error.problems
    if problems:
        raise FaultError(str(problems[0]))
    faults = []
    for name, fields in document.items():
        origin = str(document.at(name))
        if not (
            isinstance(fields, Mapping)
            and set(fields) == set(_FIELDS)
            and all(isinstance(value, str) for value in fields.values())
        ):
            raise FaultError(f"{origin}: a fault has four texts: {', '.join(_FIELDS)}")
        title, file, find, replace = (str(fields[field]) for field in _FIELDS)
        if Path(file).is_absolute() or ".." in Path(file).parts:
            raise FaultError(f"{origin}: {file} is not inside the folder of {path.stem}")
        if find == replace:
            raise FaultError(f"{origin}: '{name}' changes nothing")
        faults.append(Fault(name, path.stem, title, file, find, replace, origin))
    return faults
